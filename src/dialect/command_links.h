#pragma once

// The links through which this program is sbatch, srun, bsub and the rest.

#include "job/spec.h"
#include "os/file.h"

namespace gpuq {

// Where they belong, and whether they are there.
Path links_folder();
bool links_are_installed();

// A Slurm script calls srun and sbatch by their bare names, however it was submitted.
void let_job_find_commands(Payload& payload);

}  // namespace gpuq
