#pragma once

#include <optional>

#include "job/record.h"
#include "os/file.h"

namespace gpuq {

// The kernel's limit on a job's memory: what the job asked for, or else nearly all that the machine has.
class MemoryFence {
 public:
  // Sets the limit of a cgroup that exists.
  MemoryFence(Path group, const JobRecord& job);

  // In the job's first process. When the whole machine runs short, the kernel should not pick a job that
  // has kept within what it reserved.
  void rank_for_killing() const;

  // How the job is to end, once the kernel has killed any of its processes for want of memory.
  std::optional<Outcome> breach() const;

 private:
  Path group_;
  std::optional<Bytes> asked_;
  Bytes limit_;
};

Bytes fenced_memory(const JobRecord& job);

// For a job that asked for no limit, on a machine with this much memory.
Bytes memory_ceiling(Bytes installed);

}  // namespace gpuq
