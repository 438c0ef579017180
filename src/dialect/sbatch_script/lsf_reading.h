#pragma once

#include "config/lsf_settings.h"
#include "dialect/draft.h"

namespace gpuq {

// As bsub reads a script on a cluster, except that what it would refuse, or would need a queue to look up,
// becomes one of the `comments`. Options that only sbatch can carry out are among the job's options for
// Slurm.
Draft read_for_sbatch(Source source, const LsfSettings& site, Words& comments);

}  // namespace gpuq
