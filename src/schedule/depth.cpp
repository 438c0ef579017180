#include "schedule/depth.h"

namespace gpuq {

void Depth::pass_over(const JobRecord& job, Turns& turns) {
  const bool wants_gpus = job.spec.request.gpus > 0;
  if (++in_lane_[{job.user, job.spec.queue, wants_gpus}] == depth_of_lane) turns.leave_lane();
  if (wants_gpus && ++with_gpus_ == depth_of_kind) turns.drop_gpu_jobs();
  if (!wants_gpus && ++without_gpus_ == depth_of_kind) turns.drop_cpu_jobs();
}

}  // namespace gpuq
