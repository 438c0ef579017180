#include "daemon/queue.h"

namespace gpuq::daemon {
namespace {

bool waits_for_gpus(const JobRecord& job) {
  return job.state == JobState::Waiting && job.spec.request.gpus > 0;
}

}  // namespace

Queue::Queue(const Path& database) : store_(database) {
  load();
}

bool Queue::is_unfinished(JobId id) const {
  return waiting_.contains(id) || held_.contains(id) || running_.contains(id);
}

std::optional<JobRecord> Queue::find(JobId id) {
  for (const auto* jobs : {&waiting_, &held_, &running_}) {
    if (const auto found = jobs->find(id); found != jobs->end()) return found->second;
  }
  return store_.find(id);
}

JobId Queue::add(JobRecord job, const Payload& payload, const std::string& request_id) {
  const auto id = job.id = store_.add(job, payload, request_id);
  file(std::move(job));
  return id;
}

void Queue::change(JobId id, const std::function<void(JobRecord&)>& edit) {
  auto job = take(id);
  edit(job);
  store_.update(job);
  file(std::move(job));
}

void Queue::roll_back() {
  store_.roll_back();
  load();
}

void Queue::load() {
  for (auto* jobs : {&waiting_, &held_, &running_}) jobs->clear();
  waiting_for_gpus_ = 0;
  for (auto& job : store_.unfinished()) file(std::move(job));
}

void Queue::file(JobRecord job) {
  if (is_finished(job.state)) return;
  if (waits_for_gpus(job)) ++waiting_for_gpus_;
  auto& not_running = job.state == JobState::Held ? held_ : waiting_;
  const auto id = job.id;
  (job.state == JobState::Running ? running_ : not_running).emplace(id, std::move(job));
}

JobRecord Queue::take(JobId id) {
  for (auto* jobs : {&waiting_, &held_, &running_}) {
    auto node = jobs->extract(id);
    if (!node) continue;
    if (waits_for_gpus(node.mapped())) --waiting_for_gpus_;
    return std::move(node.mapped());
  }
  fail("job {} is not in the queue", id);
}

}  // namespace gpuq::daemon
