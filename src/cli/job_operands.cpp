#include "cli/job_operands.h"

#include <algorithm>
#include <set>

#include "backend/ownership.h"
#include "cli/cluster_jobs.h"
#include "syntax/job_refs.h"

namespace gpuq::cli {

std::vector<JobRef> job_refs(const Usage& usage, const Words& operands) {
  if (operands.empty()) fail_usage(usage, "name a job by its number; `gpuq jobs` lists them");
  std::vector<JobRef> named(operands.size());
  std::ranges::transform(operands, named.begin(), parse_job_ref);
  return named;
}

JobRef one_job_ref(const Usage& usage, const Words& operands) {
  if (operands.size() > 1) fail_usage(usage, "name only one job");
  return job_refs(usage, operands).front();
}

std::vector<JobRef> named_or_all(const Usage& usage, const Words& operands, bool all, Backend& backend) {
  if (!all) return job_refs(usage, operands);
  if (!operands.empty()) fail_usage(usage, "give either job numbers or --all");
  std::set<JobId> ids;
  for (const auto& job : jobs_of_interest(backend, {.overview = true})) {
    if (is_own(job)) ids.insert(ref_of(job).id);
  }
  return {ids.begin(), ids.end()};
}

std::vector<JobRecord> find_jobs(Backend& backend, const std::vector<JobRef>& named) {
  auto jobs = backend.jobs({.jobs = named});
  for (const auto& meant : named) {
    // An array's number is always some record's id too.
    const bool found = meant.tasks
                           ? std::ranges::any_of(jobs, [&](const auto& job) { return is_meant(job, meant); })
                           : std::ranges::binary_search(jobs, meant.id, {}, &JobRecord::id);
    if (!found) fail("there is no job {}; `gpuq jobs --all` lists them", label_of(meant));
  }
  return jobs;
}

JobRecord find_job(Backend& backend, const JobRef& named) {
  auto jobs = find_jobs(backend, {named});
  if (jobs.size() > 1) fail("job {0} is an array; name one task, as `gpuq jobs {0}` lists them", named.id);
  return std::move(jobs.front());
}

}  // namespace gpuq::cli
