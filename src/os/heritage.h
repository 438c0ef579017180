#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpuq::os {

// Settings that this process's children inherit, and that another process can change: its priorities for
// CPUs, disks and memory, and its limits. Only for comparing.
struct Heritage {
  std::vector<std::uint64_t> numbers{};
  std::string oom_adjustment{};

  bool operator==(const Heritage&) const = default;
};

Heritage heritage();

}  // namespace gpuq::os
