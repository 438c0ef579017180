#pragma once

#include <optional>

#include "job/units.h"

namespace gpuq {

// What counts as an idle card, and what is done about a job that has one.
struct IdleRules {
  int below = 5;  // Per cent.
  std::optional<Seconds> warn_after = std::chrono::minutes(15);
  std::optional<Seconds> cancel_after{};
};

}  // namespace gpuq
