#include "cli/cluster_jobs.h"

#include <algorithm>

#include "backend/choice.h"
#include "backend/ownership.h"
#include "os/environment.h"

namespace gpuq::cli {
namespace {

// An allocation is of the first node, and has no CPUs unless gpuq submitted the job.
void list_all_held(Allocation& given, const JobRecord& job, std::string_view host) {
  const auto nodes = std::max<std::size_t>(job.hosts.size(), 1);
  const auto& request = job.spec.request;
  given.gpu_uuids.clear();
  for (const int index : given.gpus) given.gpu_uuids.push_back(host.empty() ? "" : card_place(host, index));
  const auto cards = nodes * std::max<std::size_t>(given.gpus.size(), request.gpus);
  given.gpus.resize(cards);
  given.gpu_uuids.resize(cards);
  given.cpus.resize(nodes * std::max<std::size_t>(given.cpus.size(), request.cpus.value_or(1)));
}

}  // namespace

std::vector<JobRecord> jobs_of_interest(Backend& backend, JobQuery query) {
  if (!uses_slurm()) return backend.jobs(query);
  query.only_user = os::user_name();
  auto jobs = backend.jobs(query);
  if (query.jobs.empty()) std::erase_if(jobs, [](const JobRecord& job) { return !is_own(job); });
  return jobs;
}

JobRecord with_cards_by_place(JobRecord job) {
  if (!is_on_cluster(job)) return job;
  if (job.allocation) list_all_held(*job.allocation, job, job.host);
  for (auto& run : job.earlier_runs) list_all_held(run.allocation, job, "");
  return job;
}

}  // namespace gpuq::cli
