#pragma once

// Slurm's commands for looking at jobs and changing them. Each gives its exit status.

#include "syntax/text.h"

namespace gpuq::slurm {

int squeue(const Words& words);
int sinfo(const Words& words);
int scontrol(const Words& words);
int sacct(const Words& words);
int sacctmgr(const Words& words);
int scancel(const Words& words);

}  // namespace gpuq::slurm
