#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "os/error.h"
#include "os/file.h"
#include "supervisor/memory_fence.h"
#include "supervisor/orders.h"

namespace gpuq {

// Never the fault of the job or its owner.
class FenceError : public Error {
 public:
  using Error::Error;
};

// A job's cgroups, with the fences that its orders name, and its affinity mask, which needs no cgroup but
// which a program can widen. The supervisor stays outside.
class Confinement {
 public:
  Confinement() = default;  // Confines nothing.

  // A fence of cores or memory that cannot be put up leaves a notice, as each has a weaker substitute. One
  // of cards is a FenceError, since the job's cards were numbered for it.
  Confinement(const Orders& orders, std::vector<std::string>& notices);
  Confinement(const Confinement&) = delete;
  Confinement& operator=(const Confinement&) = delete;
  ~Confinement();

  // As fork(2), with the child confined. Fails, leaving no child, if it cannot enter a fence.
  pid_t fork_inside() const;

  std::vector<std::string> cgroups() const;
  const MemoryFence* memory_fence() const { return memory_ ? &*memory_ : nullptr; }

 private:
  struct Group {
    Path folder;
    bool is_fence = false;
  };

  template <typename SetUp>
  void add_fence(const Path& folder, const SetUp& set_up);
  void enter(const Group* born_in) const;

  std::vector<Group> groups_;
  std::vector<int> cpus_;  // Empty for a job that is not bound.
  std::optional<MemoryFence> memory_;
};

Path job_cgroup(const Path& site, const JobRecord& job);

// A service's unified controllers are off between two daemons, and its jobs' limits go with them. This sets
// those of a running job once more.
void mend_fences(const FenceSites& sites, const JobRecord& job);

}  // namespace gpuq
