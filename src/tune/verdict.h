#pragma once

// What the measurements allow one to say. Pure.

#include <optional>

#include "tune/tuning.h"

namespace gpuq::tune {

struct Answer {
  std::size_t candidate = 0;
  double speed = 0;
  bool projected = false;  // It never ran, so this is the speed of one of its runs alone, multiplied.
  std::vector<std::size_t> ties{};  // Those from which it differs only within the noise.
};

struct Verdict {
  std::optional<Answer> fastest{};
  std::optional<Answer> sampling{};
  std::optional<bool> gpu_helps{};  // Absent unless runs with and without one both count.
  Words conclusions{};

  const std::optional<Answer>& answer(Goal goal) const { return goal == Goal::Fastest ? fastest : sampling; }
};

Verdict judge(const Tuning& tuning);

}  // namespace gpuq::tune
