#pragma once

#include "dialect/slurm/options.h"
#include "dialect/slurm/shape.h"

namespace gpuq::slurm {

struct Translation {
  Job job;
  Shape shape;
  Draft draft;
};

// The script's #SBATCH lines, then its #GPUQ lines, then the command line: the later wins.
Translation translate(Source source, const Settings& command_line);

// Slurm's own line for a job that can never run, with the cause and the option that would make it fit.
std::string explain_misfit(const Misfit& misfit, const Translation& translation);

}  // namespace gpuq::slurm
