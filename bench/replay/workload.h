#pragma once

#include <optional>

#include "machine/machine.h"
#include "replay/trace.h"

namespace gpuq::replay {

// How a cluster's trace is made to suit one machine.
struct Shaping {
  std::optional<Seconds> cut{};  // Longer runs end here.
  std::optional<double> load{};  // Arrivals are stretched until the jobs need this share of all GPU time.
  bool is_steady = false;  // The jobs come in a random order at a steady rate, not in the trace's bursts.
};

struct Workload {
  Trace jobs{};
  double stretch = 1;  // Of the time between the first arrival and the last.
  int clamped = 0;     // Jobs that asked for more than the machine has, and now ask for all of it.
};

Workload shape(Trace trace, const Shaping& shaping, const Machine& machine, unsigned seed);

}  // namespace gpuq::replay
