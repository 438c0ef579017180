#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "schedule/scheduler.h"

namespace gpuq {

// A queue on paper, for forecasts, replays and tests. It follows plans as the daemon does, in a fixed order
// of jobs. Its owner moves the clock and ends jobs.
struct Simulation {
  void enqueue(JobRecord job);
  Situation situation() const;
  void follow(const Plan& plan);

  std::vector<JobId> order{};
  Jobs waiting{};
  Jobs running{};
  std::map<int, std::string> unavailable{};
  Time now{};
  Policy policy{};
  std::optional<Promise> promise{};
  std::map<int, std::string> unshareable{};
};

}  // namespace gpuq
