#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "os/environment.h"

namespace gpuq::os {

struct Captured {
  int status = 0;        // As a shell reports it.
  std::string output{};  // Both streams, up to a megabyte.
};

// Runs a short command, looked up on PATH, with no input. Fails if it cannot be started, or has to be
// killed for taking longer than `patience`.
Captured capture(const std::vector<std::string>& command, std::chrono::seconds patience,
                 const std::optional<Environment>& environment = std::nullopt);

}  // namespace gpuq::os
