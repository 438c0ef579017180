#pragma once

// A real Slurm's job that has several nodes, and the srun that reaches them.

#include <optional>

#include "md/launch_plan.h"

namespace gpuq::launch {

struct SlurmSpan {
  Path srun{};
  Words hosts{};
  std::vector<int> cpus{};   // On each.
  std::vector<int> tasks{};  // Likewise, as the job asked for them.
  std::optional<int> cpus_per_task{};
};

// Nothing unless this process, or the step that it is a rank of, has such a job's nodes to itself.
std::optional<SlurmSpan> slurm_span();

// Makes a seat on the first node one on them all.
void widen(md::Seat& seat, const SlurmSpan& span);

// What `srun --mpi` must be for programs of that MPI, given what `srun --mpi=list` prints. Empty for the
// site's own choice, and nothing if srun cannot start them.
std::optional<std::string> wire_up_for(md::Mpi mpi, std::string_view listing);

// srun's options for that many ranks, spread evenly, each with its share of its node's CPUs.
Words layout_options(const SlurmSpan& span, int ranks);

// False, with the plan as it was, if srun cannot start that MPI's programs.
bool start_by_srun(const SlurmSpan& span, md::Mpi mpi, md::LaunchPlan& plan);

}  // namespace gpuq::launch
