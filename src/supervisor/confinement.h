#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "os/file.h"
#include "supervisor/orders.h"

namespace gpuq {

// Keeps a job on its cores, and its processes countable, as firmly as this user is allowed to. An affinity
// mask always works, but a program can widen it. A cpuset, which it cannot, takes a cgroup of one's own.
class Confinement {
 public:
  explicit Confinement(const Orders& orders);
  Confinement(const Confinement&) = delete;
  Confinement& operator=(const Confinement&) = delete;
  ~Confinement();

  // As fork(2), with the child confined.
  pid_t fork_inside() const;

  std::vector<std::string> cgroups() const;

 private:
  std::vector<int> cpus_;  // Empty for a job that is not bound.
  std::optional<Path> unified_;
  std::optional<Path> v1_cpuset_;
};

}  // namespace gpuq
