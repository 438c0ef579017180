#pragma once

#include "dialect/slurm/options.h"
#include "os/environment.h"

namespace gpuq::slurm {

// The options that SBATCH_*, SALLOC_* or srun's variables stand for. Those that describe a running job to
// srun, such as SLURM_NTASKS, are not among them.
Settings settings_from_variables(Command command, const os::Environment& environment, Remarks& remarks);

}  // namespace gpuq::slurm
