#pragma once

// The agent is what Slurm runs on a job's first node. It is two processes:
//
//   The batch process, to which `scancel --batch` and `--signal=B:` speak, only passes such signals on. It is
//   also the parent of the samplers.
//   Its child, the attendant, is the job's supervisor: see attendant.h.
//
// A signal that reaches both was sent to all of the job's processes, and so is not passed on.

#include "os/file.h"

namespace gpuq::node {

// The body of `gpuq agent`. It ends as the job's script did, by exit status or by signal.
int run_agent(const Path& job_folder);

}  // namespace gpuq::node
