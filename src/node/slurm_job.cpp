#include "node/slurm_job.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "os/error.h"
#include "syntax/amounts.h"
#include "syntax/host_list.h"

namespace gpuq::node {

SlurmJob read_slurm_job(const os::Environment& environment) {
  const auto text = [&](const char* name) {
    const auto found = environment.find(name);
    return found == environment.end() ? std::string() : found->second;
  };
  const auto number = [&](const char* name) { return to_integer(text(name)); };
  const auto count = [&](const char* name) {
    const auto value = number(name).value_or(-1);
    return value >= 0 && std::in_range<int>(value) ? std::optional(static_cast<int>(value)) : std::nullopt;
  };
  const auto node = text("SLURMD_NODENAME");
  if (!number("SLURM_JOB_ID") || node.empty())
    fail("`gpuq agent` is for Slurm to run, in a job's batch script");

  SlurmJob job{.id = JobId{*number("SLURM_JOB_ID")},
               .task = count("SLURM_ARRAY_TASK_ID").value_or(0),
               .restarts = count("SLURM_RESTART_COUNT").value_or(0),
               .partition = text("SLURM_JOB_PARTITION"),
               .hosts = expand_hosts(text("SLURM_JOB_NODELIST")),
               .tasks = counts_by_host(text("SLURM_TASKS_PER_NODE")),
               .cpus = count("SLURM_CPUS_ON_NODE").value_or(1)};
  if (const auto array = number("SLURM_ARRAY_JOB_ID")) job.array_id = JobId{*array};

  if (std::ranges::count(job.hosts, node) == 0) job.hosts = {node};
  job.tasks.resize(job.hosts.size(), 1);
  const auto here = std::ranges::find(job.hosts, node) - job.hosts.begin();
  std::swap(job.hosts.front(), job.hosts[here]);
  std::swap(job.tasks.front(), job.tasks[here]);

  if (const auto list = text("SLURM_JOB_GPUS"); !list.empty()) job.gpus = parse_ranges(list);
  // Where Slurm gives out no GPUs at all, it passes on the submitter's value.
  const auto devices = job.gpus.empty() ? "" : text("CUDA_VISIBLE_DEVICES");
  for (const auto device : split(devices, ',')) job.devices.emplace_back(device);
  if (job.devices.size() != job.gpus.size()) job.devices.clear();

  const auto mebibytes = [&](const char* name, std::int64_t times) {
    return std::min<std::int64_t>(count(name).value_or(0) * times, std::numeric_limits<int>::max());
  };
  job.memory = mebibyte * (count("SLURM_MEM_PER_NODE")
                               ? mebibytes("SLURM_MEM_PER_NODE", 1)
                               : std::max(mebibytes("SLURM_MEM_PER_CPU", job.cpus),
                                          mebibytes("SLURM_MEM_PER_GPU", std::ssize(job.gpus))));
  return job;
}

}  // namespace gpuq::node
