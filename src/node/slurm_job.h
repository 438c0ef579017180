#pragma once

// What Slurm's variables tell a batch script of its job. Pure.

#include <optional>
#include <string>
#include <vector>

#include "job/units.h"
#include "os/environment.h"
#include "syntax/text.h"

namespace gpuq::node {

struct SlurmJob {
  JobId id{};
  std::optional<JobId> array_id{};
  int task = 0;
  int restarts = 0;
  std::string partition{};
  Words hosts{};             // This node first.
  std::vector<int> tasks{};  // On each of them.

  // On this node.
  int cpus = 1;
  Bytes memory = 0;
  std::vector<int> gpus{};  // By Slurm's numbers for the whole node.
  Words devices{};          // As CUDA is to name them. Empty if the site leaves that to a device fence.
};

// Fails outside a batch job.
SlurmJob read_slurm_job(const os::Environment& environment);

}  // namespace gpuq::node
