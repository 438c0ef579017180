#pragma once

#include "job/spec.h"
#include "node/slurm_job.h"

namespace gpuq::node {

// Puts Slurm's real variables in the place of gpuq's imitations, and the job's real hosts into LSF's.
// `given` is the batch script's environment. Of the rest of that, the job gets what the site has added, but
// not what its submitter `withheld`.
void fit_to_slurm(Payload& payload, const SlurmJob& job, const os::Environment& given, const Words& withheld);

}  // namespace gpuq::node
