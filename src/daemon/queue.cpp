#include "daemon/queue.h"

#include <algorithm>

namespace gpuq::daemon {
namespace {

bool bears_array_id(const JobRecord& job) {
  return job.array && job.array->id == job.id;
}

}  // namespace

bool has_gate(const JobRecord& job) {
  const auto& spec = job.spec;
  return job.state == JobState::Waiting &&
         (spec.not_before || spec.array_throttle || !spec.dependencies.empty());
}

Queue::Queue(const Path& database) : store_(database) {
  load();
}

const JobRecord* Queue::unfinished(JobId id) const {
  for (const auto* jobs : {&ready_, &gated_, &held_, &running_}) {
    if (const auto found = jobs->find(id); found != jobs->end()) return &found->second;
  }
  return nullptr;
}

std::vector<const JobRecord*> Queue::unfinished_parts(const JobRef& meant) const {
  std::vector<const JobRecord*> found;
  if (const auto* job = unfinished(meant.id); job && !bears_array_id(*job)) found.push_back(job);
  for (auto part = by_array_.lower_bound({meant.id, {}}); part != by_array_.end() && part->first == meant.id;
       ++part) {
    found.push_back(unfinished(part->second));
  }
  std::erase_if(found, [&](const JobRecord* job) { return !is_meant(*job, meant); });
  return found;
}

std::optional<JobId> Queue::namesake_before(const JobRecord& job) const {
  const auto own = by_name_.lower_bound({job.spec.name, job.id});
  if (own == by_name_.begin() || std::prev(own)->first != job.spec.name) return std::nullopt;
  return std::prev(own)->second;
}

std::optional<JobRecord> Queue::find(JobId id) {
  const auto* job = unfinished(id);
  return job ? *job : store_.find(id);
}

std::vector<JobRecord> Queue::parts(const JobRef& meant) {
  std::vector<JobRecord> found;
  if (auto job = find(meant.id)) {
    found = bears_array_id(*job) ? store_.array_parts(meant) : std::vector{std::move(*job)};
  }
  std::erase_if(found, [&](const JobRecord& job) { return !is_meant(job, meant); });
  return found;
}

JobId Queue::add(JobRecord job, const Payload& payload, const std::string& request_id) {
  const auto id = job.id = store_.add(job, payload, request_id);
  if (job.array) {
    job.array->id = id;
    store_.update(job);
  }
  note(job);
  file(std::move(job));
  return id;
}

void Queue::change(JobId id, const std::function<void(JobRecord&)>& edit) {
  auto job = unfinished(id) ? take(id) : store_.find(id).value();
  note(job);  // Under its old name too.
  const auto before = job.state;
  edit(job);
  store_.update(job);
  if (job.spec.mail && job.state != before)
    milestones_.push_back({job, before, unfinished_parts(ref_of(job).id).empty()});
  note(job);
  file(std::move(job));
}

JobId Queue::single_out(JobId id, const Indices& tasks) {
  auto part = find(id).value();
  const auto rest = part.array->tasks - tasks;
  if (rest.empty()) return id;
  part.array->tasks = part.array->tasks & tasks;
  change(id, [&](JobRecord& job) { job.array->tasks = rest; });
  const auto part_id = part.id = store_.add_part(part);
  note(part);
  file(std::move(part));
  return part_id;
}

bool Queue::set_gate(JobId id, bool open) {
  if (open == ready_.contains(id)) return false;
  file(take(id), open);
  return true;
}

void Queue::roll_back() {
  store_.roll_back();
  milestones_.clear();
  load();
}

void Queue::load() {
  for (auto* jobs : {&ready_, &gated_, &held_, &running_}) jobs->clear();
  by_array_.clear();
  by_name_.clear();
  line_ = {};
  ready_for_gpus_ = 0;
  for (auto& job : store_.unfinished()) {
    note(job);
    file(std::move(job));
  }
}

void Queue::note(const JobRecord& job) {
  changes_.push_back({job.id, job.array ? job.array->id : job.id, job.spec.name});
}

void Queue::file(JobRecord job, bool gate_is_open) {
  if (is_finished(job.state)) return;
  const auto id = job.id;
  if (job.array) by_array_.emplace(job.array->id, id);
  by_name_.emplace(job.spec.name, id);

  auto* place = has_gate(job) && !gate_is_open ? &gated_ : &ready_;
  if (job.state != JobState::Waiting) place = job.state == JobState::Held ? &held_ : &running_;
  if (place == &ready_ && job.spec.request.gpus > 0) ++ready_for_gpus_;
  if (place != &running_) line_.enter(job, place == &ready_);
  place->emplace(id, std::move(job));
}

JobRecord Queue::take(JobId id) {
  for (auto* jobs : {&ready_, &gated_, &held_, &running_}) {
    auto node = jobs->extract(id);
    if (!node) continue;
    auto& job = node.mapped();
    if (jobs == &ready_ && job.spec.request.gpus > 0) --ready_for_gpus_;
    if (jobs != &running_) line_.leave(job);
    if (job.array) by_array_.erase({job.array->id, id});
    by_name_.erase({job.spec.name, id});
    return std::move(job);
  }
  fail("job {} is not in the queue", id);
}

}  // namespace gpuq::daemon
