#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/fences.h"
#include "supervisor/fence_orders.h"

namespace gpuq::daemon {

struct FenceWishes {
  std::optional<std::vector<std::string>> names{};  // As in the settings.
  bool bind = true;
  bool is_shared = false;

  bool operator==(const FenceWishes&) const = default;
};

struct FenceSurvey {
  FenceSites sites{};
  FenceStatuses statuses{};
};

// Finds out which fences this process can put up, by trying each on an empty cgroup below its own. To use
// the unified controllers it may have to move into a group of its own, beside its jobs'.
FenceSurvey survey_fences(const FenceWishes& wishes);

// Run by systemd when the service has ended. It will put the next daemon into the service's own cgroup, which
// the kernel refuses for as long as that hands out controllers.
void release_service_cgroup();

}  // namespace gpuq::daemon
