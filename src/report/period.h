#pragma once

#include <algorithm>

#include "job/units.h"

namespace gpuq::report {

struct Period {
  Time from{};
  Time to{};

  Milliseconds length() const { return std::max(to - from, Milliseconds(0)); }
  double hours() const { return std::chrono::duration<double, std::ratio<3600>>(length()).count(); }

  // How far into it a time is: 0 at its start and 1 at its end.
  double share_before(Time time) const {
    return static_cast<double>((time - from).count()) /
           static_cast<double>(std::max(length(), Milliseconds(1)).count());
  }

  // One of `count` parts that are equal to the millisecond.
  Period part(std::int64_t index, std::int64_t count) const {
    return {from + length() * index / count, from + length() * (index + 1) / count};
  }

  bool operator==(const Period&) const = default;
};

inline Period overlap(Period one, Period other) {
  return {std::max(one.from, other.from), std::min(one.to, other.to)};
}

}  // namespace gpuq::report
