#pragma once

#include <string>
#include <vector>

namespace gpuq {

// The character devices /dev/nvidiaN. nvidiactl and nvidia-modeset have this number too, with high minors.
inline constexpr int nvidia_major = 195;

// The cgroups below which a job gets one of its own, for each purpose. Under version 2 they are all the same.
// Each is empty where there is to be no such fence.
struct FenceSites {
  std::string members{};  // No fence: it tells an heir the job's processes, and kills them all at once.
  std::string cores{};
  std::string memory{};
  std::string gpus{};

  std::vector<std::string> all() const { return {members, cores, memory, gpus}; }
};

struct FenceOrders {
  FenceSites sites{};
  std::vector<int> closed_minors{};
};

}  // namespace gpuq
