#pragma once

// A real Slurm, as this host has it. Nothing here asks its controller anything.

#include <optional>
#include <string>

#include "os/file.h"

namespace gpuq {

// Slurm's own `sbatch`, `squeue` or the like, from PATH or its usual folders. Never a link to a gpuq.
std::optional<Path> find_slurm_program(const std::string& name);

// The same, but fails with what to do.
Path slurm_program(const std::string& name);

// Whether the host is set up as a cluster's client. Having Slurm's programs is not enough.
bool has_slurm_configuration();

// From slurm.conf. Nothing if this host has no copy of that.
std::optional<std::string> slurm_cluster_name();

}  // namespace gpuq
