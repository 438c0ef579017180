#pragma once

// What the daemon must know of a real card before a job joins others on it.

#include <map>
#include <string>

#include "machine/machine.h"

namespace gpuq::daemon {

// The cards whose compute mode admits one process, by index, each with words that follow "GPU 2 ".
std::map<int, std::string> unshareable_cards(const Snapshot& seen);

// The status without the processes that are, or may be, those of gpuq's jobs.
GpuStatus without_jobs_processes(GpuStatus status);

}  // namespace gpuq::daemon
