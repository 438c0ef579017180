#pragma once

#include "dialect/interactive.h"
#include "dialect/slurm/translate.h"

namespace gpuq::slurm {

// Runs the job of an srun or salloc on the user's own streams, and gives that command's exit status.
int run_allocation(Command command, Translation translation, Terminal terminal);

}  // namespace gpuq::slurm
