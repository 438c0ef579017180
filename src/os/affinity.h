#pragma once

#include <sys/types.h>

#include <vector>

namespace gpuq::os {

// Lets this process run on those of the CPUs that exist and its cpuset allows. False if that is none.
bool bind_to(const std::vector<int>& cpus);

// Where this process may run, or another thread, ascending. Nothing if that has gone.
std::vector<int> allowed_cpus(pid_t thread = 0);

// Drops any binding that this process inherited, and gives the CPUs that it may then use, ascending.
std::vector<int> unbind();

}  // namespace gpuq::os
