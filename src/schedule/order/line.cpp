#include "schedule/order/line.h"

namespace gpuq {

WaitingLine::Lane WaitingLine::lane_of(const JobRecord& job) {
  return {job.user, job.spec.queue, job.spec.request.gpus > 0};
}

WaitingLine::Place WaitingLine::place_of(const JobRecord& job) {
  return {job.submitted + std::chrono::hours(job.spec.nice), job.id, Claimed(job.spec.request)};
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
