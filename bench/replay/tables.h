#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "replay/run.h"

namespace gpuq::replay {

struct Result {
  std::string_view contender;
  Score score{};  // Of all seeds together.
};

// One table of totals, with card-hours for an average seed, and one by job size.
std::string tables(const std::vector<Result>& results, int seeds);

}  // namespace gpuq::replay
