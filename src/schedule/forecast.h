#pragma once

#include <vector>

#include "schedule/placer.h"

namespace gpuq {

struct ExpectedStart {
  JobId job{};
  bool wants_gpus = false;
  Time time{};
};

// Plays the front of the line forward, with each job running to its time limit and no new ones. It leaves out
// a job that could start only after one with no known end.
std::vector<ExpectedStart> forecast_starts(const Placer& placer, const Situation& situation);

}  // namespace gpuq
