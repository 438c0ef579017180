#pragma once

#include "dialect/slurm/options.h"
#include "dialect/slurm/shape.h"

namespace gpuq::slurm {

struct Translation {
  Job job;
  Shape shape;
  Draft draft;
};

// The script's #SBATCH lines, then its #GPUQ lines, then the variables and the command line: the later wins.
Translation translate(Source source, const Invocation& invocation);

// The job that srun or salloc asks for. It runs `program` in place, is named after it, and keeps no output:
// the file and step options are left in `job` for the caller.
Translation translate_program(const Invocation& invocation, const Words& program);

}  // namespace gpuq::slurm
