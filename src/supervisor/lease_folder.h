#pragma once

#include "config/instance.h"
#include "config/settings.h"

namespace gpuq {

// The `folder` for the functions of lease.h. Every described machine has the same names for its cards, so
// their leases stay within the instance, whose state folder this makes.
inline Path lease_folder_of(const Instance& instance, const Settings& settings) {
  if (!instance.machine || !settings.lease_folder.empty()) return settings.lease_folder;
  os::make_private_folder(instance.state);
  return instance.state / "leases";
}

}  // namespace gpuq
