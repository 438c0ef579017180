#include "schedule/outlook.h"

#include <utility>

namespace gpuq {

std::optional<Time> latest_end(const JobRecord& job, const Situation& situation) {
  const auto& spec = job.spec;
  if (!spec.time_limit) return std::nullopt;
  Milliseconds left = *spec.time_limit + spec.time_grace + situation.policy.kill_wait;
  if (job.state == JobState::Running) {
    left -= time_run(job, situation.now);
    if (left <= Milliseconds(0) || is_suspended(job) || job.cancel_requested || job.requeue_as)
      return std::nullopt;
  }
  return situation.now + left;
}

Outlook::Outlook(const Situation& situation) : now_(situation.now) {
  for (const auto& [id, job] : situation.running) add(id, latest_end(job, situation));
}

void Outlook::add(JobId job, std::optional<Time> end) {
  if (end) {
    ends_.emplace(*end, job);
  } else {
    open_ended_.push_back(job);
  }
}

Pool Outlook::at(Time time, Pool pool) const {
  for (const auto& [end, job] : ends_) {
    if (end <= time) pool.release(job);
  }
  return pool;
}

std::optional<Time> Outlook::surely(const Condition& holds, Pool pool) const {
  if (holds(pool)) return now_;
  for (const auto& [end, job] : ends_) {
    pool.release(job);
    if (holds(pool)) return end;
  }
  return std::nullopt;
}

Time Outlook::possibly(const Condition& holds, Pool pool) const {
  if (ends_.empty()) return now_;
  for (const auto job : open_ended_) pool.release(job);
  return surely(holds, std::move(pool)).value_or(now_);
}

}  // namespace gpuq
