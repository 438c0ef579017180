#pragma once

#include "syntax/text.h"

namespace gpuq::slurm {

// Takes the words after the command's name and gives Slurm's exit status. Inside a job it runs a step, and
// elsewhere it asks for a job in which to do so.
int srun(const Words& words);

// What such a job runs, given the same words.
int first_step(const Words& words);

}  // namespace gpuq::slurm
