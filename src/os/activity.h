#pragma once

// What a family of processes has been doing, as /proc shows it. Nothing here fails.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "os/process.h"

namespace gpuq::os {

struct ThreadReading {
  ProcessId id{};
  std::string name{};
  std::chrono::milliseconds cpu_time{};
  std::optional<std::chrono::milliseconds> wait_time{};  // Absent if the kernel keeps no count of it.
  std::vector<int> cpus{};
};

struct ProcessReading {
  Process process{};
  std::string short_name{};  // The kernel's, of at most 15 bytes.
  std::chrono::milliseconds age{};
  std::chrono::milliseconds cpu_time{};
  std::int64_t shared_bytes = 0;  // The resident pages that other processes may have too.
  std::vector<ThreadReading> threads{};
};

struct FamilyReading {
  std::vector<ProcessReading> living{};  // Parents before their children.
  std::chrono::milliseconds cpu_time{};  // Of the dead too, unless their parents refused to hear of them.
};

// The ancestor itself is left out. It costs by their number of threads, not by the machine's.
FamilyReading read_descendants(pid_t ancestor);

// With the ancestor.
FamilyReading read_family(pid_t ancestor);

// The file name in its argv[0]; empty if that is not known. This blocks while the process is stuck in a
// driver.
std::string program_name(pid_t pid);

}  // namespace gpuq::os
