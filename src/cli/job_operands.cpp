#include "cli/job_operands.h"

#include <algorithm>
#include <set>

#include "syntax/amounts.h"

namespace gpuq::cli {

std::vector<JobId> job_ids(const Usage& usage, const Words& operands) {
  if (operands.empty()) fail_usage(usage, "name a job by its number; `gpuq jobs` lists them");
  std::set<JobId> ids;
  for (const auto& word : operands) ids.insert(parse_job_id(word));
  return {ids.begin(), ids.end()};
}

std::vector<JobRecord> find_jobs(Backend& backend, const std::vector<JobId>& ids) {
  auto jobs = backend.jobs({.ids = ids});
  for (const auto id : ids) {
    if (!std::ranges::binary_search(jobs, id, {}, &JobRecord::id))
      fail("there is no job {}; `gpuq jobs --all` lists them", id);
  }
  return jobs;
}

JobRecord find_job(Backend& backend, JobId id) {
  return find_jobs(backend, {id}).front();
}

JobId one_job_id(const Usage& usage, const Words& operands) {
  if (operands.size() > 1) fail_usage(usage, "name only one job");
  return job_ids(usage, operands).front();
}

std::vector<JobId> named_or_all(const Usage& usage, const Words& operands, bool all, Backend& backend) {
  if (!all) return job_ids(usage, operands);
  if (!operands.empty()) fail_usage(usage, "give either job numbers or --all");
  std::vector<JobId> ids;
  for (const auto& job : backend.jobs({})) ids.push_back(job.id);
  return ids;
}

}  // namespace gpuq::cli
