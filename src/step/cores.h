#pragma once

#include <vector>

#include "os/file.h"

namespace gpuq::step {

inline constexpr const char* system_cpus = "/sys/devices/system/cpu";

// The CPUs, with the threads of each core together, so that tasks and steps get whole cores where they can.
// A CPU that only a described machine has counts as a core.
std::vector<int> core_by_core(std::vector<int> cpus, const Path& sysfs = system_cpus);

// Of CPUs in that order, the first of each core.
std::vector<int> one_per_core(std::vector<int> cpus, const Path& sysfs = system_cpus);

}  // namespace gpuq::step
