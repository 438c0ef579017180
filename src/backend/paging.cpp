#include "backend/paging.h"

#include <algorithm>
#include <utility>

namespace gpuq {

void for_each_job_since(Backend& backend, Time since, const std::function<void(const JobRecord&)>& visit) {
  constexpr int page_size = 200;
  std::pair last{since, JobId{}};
  for (int finished = page_size; finished == page_size;) {
    finished = 0;
    for (const auto& job : backend.jobs(
             {.finished_since = last.first, .most_finished = page_size, .page_after = last.second})) {
      visit(job);
      if (!job.outcome) continue;
      last = std::max(last, {job.outcome->ended, job.id});
      ++finished;
    }
  }
}

bool has_job_finished_before(Backend& backend, Time time) {
  const auto first = backend.jobs({.finished_since = Time{}, .most_finished = 1, .page_after = JobId{}});
  return std::ranges::any_of(first,
                             [&](const auto& job) { return job.outcome && job.outcome->ended < time; });
}

}  // namespace gpuq
