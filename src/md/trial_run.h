#pragma once

// Running a prepared trial, inside its job.

#include <chrono>
#include <string>

#include "md/trial.h"

namespace gpuq::md {

struct TrialOrders {
  std::string engine{};
  Words launch{};  // The arguments of `gpuq launch`.
  os::Environment variables{};
  std::chrono::milliseconds length{};
};

void write_orders(const Path& folder, const TrialOrders& orders);

// Leaves the result for `read_trial` as well. Fails, touching nothing, in a folder without orders.
TrialResult run_trial(const Path& folder);

}  // namespace gpuq::md
