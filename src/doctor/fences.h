#pragma once

#include <optional>

#include "config/fences.h"
#include "doctor/check.h"

namespace gpuq::doctor {

// What the running daemon enforces, and what it does not. Only a daemon can tell, as that depends on who
// started it and how.
Checks check_fences(const std::optional<FenceStatuses>& of_daemon);

}  // namespace gpuq::doctor
