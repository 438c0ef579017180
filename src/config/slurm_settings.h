#pragma once

#include <map>
#include <string>
#include <vector>

#include "job/units.h"
#include "os/file.h"

namespace gpuq {

// What runs the jobs: gpuq's own daemon, or a real Slurm.
enum class BackendKind { Local, Slurm };

// The [slurm] table: how to hand jobs to a real Slurm.
struct SlurmSettings {
  Path folder{};        // Where jobs' files go, which every node must see. Empty for the instance's own.
  Seconds timeout{30};  // For each of Slurm's commands.
  std::map<std::string, std::string> queues{};  // The partition for each queue name that is not one.
  std::vector<std::string> options{};           // For every sbatch, before the job's own.
};

}  // namespace gpuq
