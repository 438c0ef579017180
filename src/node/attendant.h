#pragma once

// Sees a job through on its node, as a supervisor does on a machine of gpuq's own, and keeps the job's record
// in its folder up to date. Confining the job, suspending it and its time limit are left to Slurm.

#include "node/arrival.h"
#include "os/signals.h"

namespace gpuq::node {

// Those that a user or Slurm might send to a job.
os::SignalQueue catch_job_signals();

// Returns when all of the job's processes have ended. `listener` is the attempt's control socket.
Outcome attend(Arrival arrival, os::Fd listener);

}  // namespace gpuq::node
