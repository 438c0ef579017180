#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "os/peer.h"

namespace gpuq::os {

// Soft resource limits by name: "stack", "memlock" and so on.
using SoftLimits = std::map<std::string, std::uint64_t>;

SoftLimits soft_limits();

// Sets each as near as the hard limit allows.
void set_soft_limits(const SoftLimits& limits);

// All of them, by the same names. Nothing unless the process lives, and is wholly that user's.
using HardLimits = SoftLimits;
std::optional<HardLimits> hard_limits_of(const Peer& process);

// Sets each, or keeps a lower one that it may not raise.
void set_hard_limits(const HardLimits& limits);

// Raises every soft limit to its hard limit.
void lift_soft_limits();

}  // namespace gpuq::os
