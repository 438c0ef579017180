#pragma once

#include "dialect/slurm/command.h"
#include "dialect/slurm/shape.h"

namespace gpuq::slurm {

// Applies --export and sets the SLURM_* variables, once the rest of the submission is final.
void set_variables(Command command, const Job& job, const Shape& shape, Submission& submission);

}  // namespace gpuq::slurm
