#pragma once

#include <optional>

#include "job/units.h"

namespace gpuq {

// What jobs without GPUs leave for each free card. Absent amounts follow from the size of the machine.
struct ReserveRules {
  std::optional<int> cores{};
  std::optional<Bytes> memory{};
};

}  // namespace gpuq
