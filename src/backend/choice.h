#pragma once

namespace gpuq {

// Whether jobs go to a real Slurm. GPUQ_BACKEND decides, or else the `backend` setting. Without either they
// do where the host is set up as a cluster's client, unless the queue is a private one, a lab's shared one or
// on a described machine. Slurm is not asked, so one that is down never sends jobs to this machine.
bool uses_slurm();

}  // namespace gpuq
