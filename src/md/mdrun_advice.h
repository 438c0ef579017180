#pragma once

// Changes to the mdrun command that a log repeats. mdrun refuses a flag that is given twice, and some that
// contradict each other, so each change names what it replaces. Each is a clause: "give mdrun `-nt 4`".

#include <string>

#include "job/md_log.h"

namespace gpuq::md::mdrun {

std::string to_fit_cpus(const RunLog& log, int cpus);
std::string to_use_gpus(const RunLog& log, int gpus);
std::string to_offload_pme(const RunLog& log);
std::string to_continue(const RunLog& log);

}  // namespace gpuq::md::mdrun
