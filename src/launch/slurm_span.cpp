#include "launch/slurm_span.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "config/slurm_programs.h"
#include "launch/terms.h"
#include "md/asking.h"
#include "md/phrases.h"
#include "syntax/amounts.h"
#include "syntax/host_list.h"

namespace gpuq::launch {
namespace {

int sum_of(const std::vector<int>& counts) {
  return std::accumulate(counts.begin(), counts.end(), 0);
}

}  // namespace

std::optional<SlurmSpan> slurm_span() {
  const auto list = [](const char* name) { return os::variable(name).value_or(""); };
  SlurmSpan span{.hosts = expand_hosts(list("SLURM_JOB_NODELIST")),
                 .cpus = counts_by_host(list("SLURM_JOB_CPUS_PER_NODE")),
                 .tasks = counts_by_host(list("SLURM_TASKS_PER_NODE")),
                 .cpus_per_task = to_count(list("SLURM_CPUS_PER_TASK"))};
  if (span.hosts.size() < 2 || span.cpus.size() != span.hosts.size() ||
      read_terms(os::current_environment()).hosts < 2)
    return std::nullopt;
  const auto srun = find_slurm_program("srun");
  if (!srun) return std::nullopt;
  span.srun = *srun;
  return span;
}

void widen(md::Seat& seat, const SlurmSpan& span) {
  seat.nodes = read_terms(seat.environment).hosts;
  const int threads_per_core = std::max(1, seat.cpus / seat.cores);
  const int tasks = seat.tasks.value_or(0);
  seat.gpus *= seat.nodes;
  seat.cpus = span.cpus_per_task && tasks > 0 ? *span.cpus_per_task * tasks
                                              : std::max(tasks, std::ranges::min(span.cpus) * seat.nodes);
  seat.cores = std::max(seat.nodes, seat.cpus / threads_per_core);
}

std::optional<std::string> wire_up_for(md::Mpi mpi, std::string_view listing) {
  if (mpi == md::Mpi::Unknown) return "";
  // Intel's library must be told where Slurm's is, which only the site knows.
  if (mpi == md::Mpi::Intel) return std::nullopt;
  const std::string needed = mpi == md::Mpi::OpenMpi ? "pmix" : "pmi2";
  return std::ranges::count(md::words_in(listing), needed) > 0 ? std::optional(needed) : std::nullopt;
}

Words layout_options(const SlurmSpan& span, int ranks) {
  const int nodes = std::min(ranks, static_cast<int>(span.hosts.size()));
  Words options{fmt::format("--nodes={}", nodes), fmt::format("--ntasks={}", ranks)};
  const bool is_uneven = std::ranges::adjacent_find(span.tasks, std::not_equal_to()) != span.tasks.end();
  if (is_uneven && ranks == sum_of(span.tasks)) {
    options.push_back(fmt::format("--cpus-per-task={}", span.cpus_per_task.value_or(1)));
    return options;
  }
  const int each = divide_up(ranks, nodes);
  const int cpus = std::ranges::min(span.cpus);
  options.push_back(fmt::format("--ntasks-per-node={}", each));
  options.push_back(each <= cpus ? fmt::format("--cpus-per-task={}", cpus / each) : "--overcommit");
  return options;
}

bool start_by_srun(const SlurmSpan& span, md::Mpi mpi, md::LaunchPlan& plan) {
  const auto wire_up =
      os::variable("SLURM_MPI_TYPE") ? "" : wire_up_for(mpi, md::ask({span.srun, "--mpi=list"}).value_or(""));
  if (!wire_up) return false;
  // Ranks that wait for a dead one would otherwise hold the job's cards until its time limit.
  Words srun{span.srun, "--kill-on-bad-exit=1"};
  if (!wire_up->empty()) srun.push_back("--mpi=" + *wire_up);
  std::ranges::move(layout_options(span, plan.processes), std::back_inserter(srun));
  // To srun, a lone colon starts another program's command.
  if (std::ranges::count(plan.command, ":") > 0)
    plan.command = {"/bin/sh", "-c", "exec " + shell_join(plan.command)};
  plan.command.insert(plan.command.begin(), srun.begin(), srun.end());
  return true;
}

}  // namespace gpuq::launch
