#pragma once

#include "job/spec.h"
#include "os/file.h"
#include "syntax/text.h"

namespace gpuq::cluster {

// sbatch's options for the batch script's streams. The agent opens the job's files itself, but what Slurm
// says of the job, or the script of a node that cannot see gpuq, belongs in them too. Where Slurm cannot name
// or open those files, that goes to one in `fallback`.
Words stream_options(const Submission& submission, const Path& fallback);

}  // namespace gpuq::cluster
