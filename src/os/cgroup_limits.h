#pragma once

// What a control group can keep its members to. Each of these works on either version, and fails with the
// kernel's reason.

#include <cstdint>
#include <string_view>
#include <vector>

#include "os/file.h"

namespace gpuq::os {

// `cpus` is a list such as "0-3,8".
void limit_cgroup_cpus(const Path& group, std::string_view cpus);

// Swap does not add to the limit.
void limit_cgroup_memory(const Path& group, std::int64_t bytes);

struct MemoryKills {
  std::int64_t count = 0;  // Members that the kernel has killed for want of memory, whoever lacked it.
  bool limit_was_reached = false;
};

// None if the group cannot be read.
MemoryKills cgroup_memory_kills(const Path& group);

// Opening these character devices then gives EPERM. All others stay as open as they were. Needs root.
void close_cgroup_devices(const Path& group, int major, const std::vector<int>& minors);

}  // namespace gpuq::os
