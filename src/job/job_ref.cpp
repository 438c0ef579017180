#include "job/job_ref.h"

#include <fmt/core.h>

namespace gpuq {

std::string label_of(const JobRef& job) {
  if (!job.tasks) return std::to_string(format_as(job.id));
  const auto tasks = format_indices(*job.tasks);
  return job.tasks->size() == 1 ? fmt::format("{}_{}", job.id, tasks) : fmt::format("{}_[{}]", job.id, tasks);
}

}  // namespace gpuq
