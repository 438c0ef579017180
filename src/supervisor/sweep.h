#pragma once

#include <string>
#include <vector>

#include "job/spec.h"
#include "supervisor/inbox.h"
#include "supervisor/job_processes.h"

namespace gpuq {

void suspend(JobProcesses& processes);
void resume(JobProcesses& processes);

// Sends each signal in turn to every process, and waits out its grace unless they have all gone. A
// cancellation that comes meanwhile, or a shutdown, cuts this short. A process that would die of the signal
// but is prepared for SIGTERM gets that instead, and an MPI launcher gets none.
void ask_to_end(JobProcesses& processes, const std::vector<StopSignal>& signals, Inbox& inbox);

// Returns only when every process of the job has ended: SIGTERM once, and after `grace`, SIGKILL until
// none is left. A process stuck in the kernel keeps this waiting, and so keeps its cards from other jobs.
void sweep(JobProcesses& processes, Milliseconds grace, Inbox& inbox,
           const std::vector<std::string>& cgroups = {});

}  // namespace gpuq
