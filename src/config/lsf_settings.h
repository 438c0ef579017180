#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/units.h"

namespace gpuq {

// The [lsf] table: what differs from one LSF site to the next.
struct LsfSettings {
  std::vector<std::string> gpu_resources{};  // The site's own names for GPUs in rusage[].
  std::vector<std::string> features{};       // Boolean resources that select[] finds true.
  std::optional<Bytes> memory_unit{};        // Of bare numbers. If absent, it goes by their size.
  bool memory_per_slot = false;              // Whether rusage[mem=] and -M are for each slot, or for the job.
  Seconds run_limit_grace = std::chrono::minutes(10);  // From the SIGUSR2 at the run limit to SIGTERM.
};

}  // namespace gpuq
