#pragma once

#include "dialect/slurm/job.h"
#include "os/environment.h"

namespace gpuq::slurm {

// What --export and --export-file leave of an environment.
os::Environment exported_environment(const Job& job, const os::Environment& all);

}  // namespace gpuq::slurm
