#pragma once

#include <vector>

#include "os/environment.h"
#include "supervisor/orders.h"
#include "supervisor/scratch.h"

namespace gpuq {

// The submitter's environment, with the job's cards, its dialect's variables and settings for MPI. For the
// job's first process to call.
os::Environment job_environment(const Orders& orders, const std::vector<ScratchFolder>& scratch);

// The same, as each NAME=VALUE and a zero byte. Just after a fork, a copy in many pieces costs many page
// faults.
std::string job_environment_block(const Orders& orders, const std::vector<ScratchFolder>& scratch);

}  // namespace gpuq
