#include "report/usage/tally.h"

namespace gpuq::report {

Tally& Tally::operator+=(const Tally& more) {
  runs += more.runs;
  gpu_hours += more.gpu_hours;
  cpu_hours += more.cpu_hours;
  sampled_hours += more.sampled_hours;
  busy_hours += more.busy_hours;
  metered_hours += more.metered_hours;
  if (more.energy) energy = energy.value_or(0) + *more.energy;
  if (more.simulated_ns) simulated_ns = simulated_ns.value_or(0) + *more.simulated_ns;
  return *this;
}

std::optional<double> Tally::utilisation() const {
  return sampled_hours > 0 ? std::optional(100 * busy_hours / sampled_hours) : std::nullopt;
}

}  // namespace gpuq::report
