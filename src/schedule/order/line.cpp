#include "schedule/order/line.h"

#include <algorithm>

namespace gpuq {

Time ages_from(const JobRecord& job) {
  Time from = std::max(job.submitted, job.spec.not_before.value_or(job.submitted));
  for (const auto& run : job.earlier_runs) {
    if (run.outcome.state != JobState::Interrupted) from = std::max(from, run.outcome.ended);
  }
  return from;
}

WaitingLine::Lane WaitingLine::lane_of(const JobRecord& job) {
  return {job.user, job.spec.queue, job.spec.request.gpus > 0};
}

WaitingLine::Place WaitingLine::place_of(const JobRecord& job) {
  return {ages_from(job) + std::chrono::hours(job.spec.nice), job.id, Claimed(job.spec.request)};
}

void WaitingLine::enter(const JobRecord& job, bool is_ready) {
  ++counts_[{job.user, job.spec.queue}];
  if (!is_ready) return;
  auto& lane = lanes_[lane_of(job)];
  lane.insert(lane.end(), place_of(job));
}

void WaitingLine::leave(const JobRecord& job) {
  const auto count = counts_.find({job.user, job.spec.queue});
  if (count != counts_.end() && --count->second == 0) counts_.erase(count);
  const auto lane = lanes_.find(lane_of(job));
  if (lane == lanes_.end()) return;
  lane->second.erase(place_of(job));
  if (lane->second.empty()) lanes_.erase(lane);
}

}  // namespace gpuq
