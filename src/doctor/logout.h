#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "doctor/check.h"

namespace gpuq::doctor {

struct Login {
  std::string user{};
  std::string cgroups{};  // /proc/PID/cgroup of the daemon, or of what would start it.
  std::optional<std::string>
      logind{};  // Its NAME=VALUE properties and the user's; nothing if it cannot be asked.
  bool service_enabled = false;
  bool daemon_running = false;
};

Login look_at_login(std::optional<pid_t> daemon, bool service_enabled);

// Whether logging out would end jobs, and whether the queue comes back after a reboot.
Checks check_login(const Login& login);

}  // namespace gpuq::doctor
