#pragma once

#include "syntax/text.h"

namespace gpuq::slurm {

// Takes the words after the command's name and gives Slurm's exit status.
int salloc(const Words& words);

}  // namespace gpuq::slurm
