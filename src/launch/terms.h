#pragma once

// What a scheduler's or an MPI launcher's variables say of this process's place. Pure.

#include <optional>
#include <string>

#include "os/environment.h"
#include "syntax/text.h"

namespace gpuq::launch {

// They may be gpuq's own imitations. In a line of `gpuq farm` they describe the whole job, and so none
// counts.
struct Terms {
  int hosts = 1;
  std::string host{};           // The first, as LSF spells it. Empty without LSF.
  std::optional<int> tasks{};   // Slurm's tasks, or LSF's slots.
  std::optional<int> cpus{};    // For all of them together.
  bool cpus_are_exact = false;  // They were asked for by the task, and are not merely the job's least.

  // If this process is one of several that srun or mpirun started.
  int ranks = 1;
  int rank = 0;
  int gpus_of_all_ranks = 0;
};

Terms read_terms(const os::Environment& environment);

// CUDA_VISIBLE_DEVICES as CUDA reads it: an entry that names no card, such as -1 or Slurm's NoDevFiles, ends
// the list.
Words devices_in(std::string_view list);

}  // namespace gpuq::launch
