#include "supervisor/job_environment.h"

#include <fmt/format.h>
#include <unistd.h>

#include "job/pattern.h"
#include "job/variables.h"
#include "md/mpi.h"
#include "supervisor/attempt.h"
#include "syntax/amounts.h"
#include "syntax/card_share.h"

namespace gpuq {
namespace {

os::Environment own_variables(const Orders& orders) {
  const auto& job = orders.job;
  const auto& given = *job.allocation;
  return {
      // Empty, never unset, for a job without cards: unset would show it all of them.
      {"CUDA_VISIBLE_DEVICES", orders.visible_devices},
      {"CUDA_DEVICE_ORDER", "PCI_BUS_ID"},
      {"GPUQ_JOB_ID", fmt::format("{}", job.id)},
      {"GPUQ_JOB_NAME", job.spec.name},
      {"GPUQ_GPUS", fmt::format("{}", fmt::join(given.gpus, ","))},
      {"GPUQ_GPU_UUIDS", fmt::format("{}", fmt::join(given.gpu_uuids, ","))},
      {"GPUQ_CPUS", format_ranges(given.allowed_cpus)},
      {"GPUQ_CPU_COUNT", fmt::to_string(given.allowed_cpus.size())},
      {job_token_variable, job.token},
      {attempt_variable, orders.attempt_folder},
  };
}

// Under a real Slurm, a launcher needs its srun, and takes the job's nodes and tasks from it.
os::Environment mpi_settings_for(const Orders& orders) {
  if (!orders.under_slurm) return md::mpi_settings(md::Mpi::Unknown);
  return orders.job.hosts.empty() ? md::mpi_placement_settings() : os::Environment();
}

// Those that take the place of the submitter's, or join them.
os::Environment added_variables(const Orders& orders, const std::vector<ScratchFolder>& scratch) {
  auto added = own_variables(orders);
  if (const auto share = share_as_ratio(orders.job.allocation->card_parts))
    added["GPUQ_GPU_SHARE"] = fmt::format("{:.4g}", *share);
  if (!scratch.empty()) added["GPUQ_SCRATCH"] = scratch.front().path;
  if (const auto& array = orders.job.array) {
    added["GPUQ_ARRAY_ID"] = label_of(array->id);
    added["GPUQ_ARRAY_TASK"] = std::to_string(array->tasks.front());
  }
  const RunFacts run{Attempt(orders.attempt_folder).job_files(), getpid()};
  for (const auto& [name, pattern] : orders.payload.variables) {
    if (auto value = expand(pattern, orders.job, run); !value.empty()) added.emplace(name, std::move(value));
  }
  for (const auto& [name, value] : mpi_settings_for(orders)) {
    if (!orders.payload.environment.contains(name) || orders.payload.variables.contains(name))
      added.emplace(name, value);
  }

  std::string names = job_variables_variable;
  for (const auto& [name, value] : added) {
    // Every job gets its own of these, and `env | grep CUDA` is the first thing that people try.
    if (!name.starts_with("CUDA_")) names += ' ' + name;
  }
  added[job_variables_variable] = names;
  added["PWD"] = orders.job.spec.folder;
  return added;
}

// In the order of their names. A dialect's variable that came out empty is unset.
void visit_variables(const Orders& orders, const std::vector<ScratchFolder>& scratch, const auto& visit) {
  const auto added = added_variables(orders, scratch);
  auto next = added.begin();
  for (const auto& [name, value] : orders.payload.environment) {
    for (; next != added.end() && next->first <= name; ++next) visit(next->first, next->second);
    if (!added.contains(name) && !orders.payload.variables.contains(name)) visit(name, value);
  }
  for (; next != added.end(); ++next) visit(next->first, next->second);
}

}  // namespace

os::Environment job_environment(const Orders& orders, const std::vector<ScratchFolder>& scratch) {
  os::Environment environment;
  visit_variables(orders, scratch, [&](const auto& name, const auto& value) { environment[name] = value; });
  return environment;
}

std::string job_environment_block(const Orders& orders, const std::vector<ScratchFolder>& scratch) {
  std::string block;
  visit_variables(orders, scratch, [&](const auto& name, const auto& value) {
    // As exec would, a value ends at a zero byte, so that the rest cannot pass for another variable.
    block.append(name, 0, name.find('\0')).append(1, '=').append(value, 0, value.find('\0')).append(1, '\0');
  });
  return block;
}

}  // namespace gpuq
