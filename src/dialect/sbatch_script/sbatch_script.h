#pragma once

// Rewrites a script for a Slurm that has no gpuq.

#include <string>

#include "config/settings.h"
#include "dialect/script.h"

namespace gpuq {

struct SbatchScript {
  std::string text{};  // With a comment on whatever has no equivalent.
  Words remarks{};     // On how the original was read.
};

// From #BSUB and #GPUQ lines. Asks Slurm nothing, so sizes and site names go unchecked.
SbatchScript as_sbatch_script(const Script& script, const Settings& settings);

}  // namespace gpuq
