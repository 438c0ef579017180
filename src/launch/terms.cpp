#include "launch/terms.h"

#include <algorithm>
#include <set>

#include "md/phrases.h"
#include "syntax/amounts.h"

namespace gpuq::launch {
namespace {

std::string_view value_in(const os::Environment& environment, const char* name) {
  const auto found = environment.find(name);
  return found == environment.end() ? std::string_view() : found->second;
}

// Of the first that holds one.
std::optional<int> count_in(const os::Environment& environment, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const auto count = to_count(value_in(environment, name))) return count;
  }
  return std::nullopt;
}

void read_slurm(const os::Environment& environment, Terms& terms) {
  terms.hosts = count_in(environment, {"SLURM_STEP_NUM_NODES", "SLURM_JOB_NUM_NODES"}).value_or(1);
  terms.tasks = count_in(environment, {"SLURM_NTASKS"});
  terms.cpus = count_in(environment, {"SLURM_CPUS_ON_NODE"});
  if (const auto each = count_in(environment, {"SLURM_CPUS_PER_TASK"}); each && terms.tasks) {
    terms.cpus = static_cast<int>(std::min<std::int64_t>(std::int64_t{*each} * *terms.tasks, max_count));
    terms.cpus_are_exact = true;
  }
  terms.gpus_of_all_ranks = count_in(environment, {"SLURM_GPUS_ON_NODE"}).value_or(0);
}

// LSB_HOSTS has a word for each slot, "n1 n1". A large job has only LSB_MCPU_HOSTS, "n1 2".
void read_lsf(const os::Environment& environment, Terms& terms) {
  auto hosts = md::words_in(value_in(environment, "LSB_HOSTS"));
  if (!hosts.empty()) {
    terms.tasks = static_cast<int>(hosts.size());
  } else {
    const auto pairs = md::words_in(value_in(environment, "LSB_MCPU_HOSTS"));
    for (std::size_t at = 0; at < pairs.size(); at += 2) hosts.push_back(pairs[at]);
    terms.tasks = pairs.size() == 2 ? to_count(pairs[1]) : std::nullopt;
  }
  if (!hosts.empty()) {
    terms.host = hosts.front();
    terms.hosts = static_cast<int>(std::set(hosts.begin(), hosts.end()).size());
  }
  // With affinity[], a slot may be several cores, and the job is bound to them.
  if (!environment.contains("LSB_BIND_CPU_LIST")) terms.cpus = terms.tasks;
}

// The shell of `srun --pty` is no rank, however many tasks its step has. gpuq's srun gives ranks PMI_SIZE.
void read_ranks(const os::Environment& environment, Terms& terms) {
  const bool in_real_step = !environment.contains("GPUQ_JOB_STEP") && !environment.contains("SLURM_PTY_PORT");
  if (const auto ranks = count_in(environment, {"OMPI_COMM_WORLD_SIZE"})) {
    terms.ranks = *ranks;
    terms.rank = count_in(environment, {"OMPI_COMM_WORLD_RANK"}).value_or(0);
  } else if (const auto peers = count_in(environment, {"PMI_SIZE"})) {
    terms.ranks = *peers;
    terms.rank = count_in(environment, {"PMI_RANK"}).value_or(0);
  } else if (in_real_step) {
    terms.ranks = count_in(environment, {"SLURM_STEP_NUM_TASKS"}).value_or(1);
    terms.rank = terms.ranks > 1 ? count_in(environment, {"SLURM_PROCID"}).value_or(0) : 0;
  }
}

}  // namespace

Terms read_terms(const os::Environment& environment) {
  Terms terms;
  if (environment.contains("GPUQ_FARM_TASK")) return terms;
  read_lsf(environment, terms);
  // An srun inside an LSF job is the nearer of the two.
  if (terms.host.empty() || environment.contains("SLURM_STEPID")) read_slurm(environment, terms);
  read_ranks(environment, terms);
  return terms;
}

Words devices_in(std::string_view list) {
  Words devices;
  for (auto entry : split(list, ',')) {
    entry = trim(entry);
    if (!(to_integer(entry) >= 0) && !entry.starts_with("GPU-") && !entry.starts_with("MIG-")) break;
    devices.emplace_back(entry);
  }
  return devices;
}

}  // namespace gpuq::launch
