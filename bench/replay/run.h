#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <vector>

#include "replay/contenders.h"
#include "replay/trace.h"

namespace gpuq::replay {

using Hours = std::chrono::duration<double, std::ratio<3600>>;

// What one or more replays came to.
struct Score {
  struct Size {
    std::vector<Hours> waits{};
    int best_linked = 0;  // Jobs with cards of the best class that the machine has for that many.
  };

  std::map<int, Size> by_gpus{};
  Hours idle{};  // Cards' time free while a job with GPUs waited.
  Hours
      stranded{};  // The part of it when such a job had enough cards, but too few cores or too little memory.
};

struct Conditions {
  const Machine& machine;
  Policy policy{};
  std::optional<double> limit_factor{};  // Each job has a time limit of this many times its run.
};

// Runs the jobs, all of which must fit the machine, and adds to the score.
void run(const Trace& jobs, const Planner& planner, const Conditions& conditions, Score& score);

}  // namespace gpuq::replay
