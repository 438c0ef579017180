#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "schedule/scheduler.h"

namespace gpuq::replay {

using Planner = std::function<Plan(Situation)>;

struct Contender {
  std::string_view name;
  std::string_view description;
  std::function<Planner(const Machine&, unsigned seed)> make;
};

// gpuq's own scheduler first.
const std::vector<Contender>& contenders();

}  // namespace gpuq::replay
