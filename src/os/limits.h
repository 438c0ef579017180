#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace gpuq::os {

// Soft resource limits by name: "stack", "memlock" and so on.
using SoftLimits = std::map<std::string, std::uint64_t>;

SoftLimits soft_limits();

// Sets each as near as the hard limit allows.
void set_soft_limits(const SoftLimits& limits);

// Raises every soft limit to its hard limit.
void lift_soft_limits();

}  // namespace gpuq::os
