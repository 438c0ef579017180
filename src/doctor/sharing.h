#pragma once

#include "config/instance.h"
#include "doctor/check.h"

namespace gpuq::doctor {

// Of a shared queue: whether its daemon runs, will run after a reboot, and can be trusted.
Checks check_sharing(const Instance& instance, bool daemon_runs);

}  // namespace gpuq::doctor
