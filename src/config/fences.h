#pragma once

#include <string>
#include <vector>

namespace gpuq {

// What a cgroup can keep a job to, by the names that the `fences` setting uses.
inline constexpr const char* core_fence = "cores";
inline constexpr const char* memory_fence = "memory";
inline constexpr const char* gpu_fence = "gpus";

// Whether a daemon puts one of those fences around its jobs.
struct FenceStatus {
  std::string name{};
  bool expected = false;  // The settings name it, or the queue is a lab's and they are silent.
  std::string means{};    // "cgroup v2's cpuset". Empty if there is no such fence.
  std::string obstacle{};
  std::string fix{};
};

using FenceStatuses = std::vector<FenceStatus>;

}  // namespace gpuq
