#pragma once

#include "job/units.h"
#include "supervisor/inbox.h"
#include "supervisor/job_processes.h"

namespace gpuq {

// Returns only when every process of the job has ended: SIGTERM once, and after `grace`, SIGKILL until
// none is left. A process stuck in the kernel keeps this waiting, and so keeps its cards from other jobs.
void sweep(JobProcesses& processes, Milliseconds grace, Inbox& inbox);

}  // namespace gpuq
