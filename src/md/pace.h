#pragma once

#include <cstdint>
#include <optional>

#include "job/units.h"

namespace gpuq::md {

// Steps over time, for the last ten to twenty minutes: it forgets start-up, and a spell of suspension.
class Pace {
 public:
  // Gives steps per second, once there are two points to tell by.
  std::optional<double> add(std::int64_t step, Time time);

 private:
  struct Point {
    std::int64_t step = 0;
    Time time{};
  };
  std::optional<Point> older_;
  Point newer_;
};

}  // namespace gpuq::md
