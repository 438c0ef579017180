#pragma once

// A run of an MD program as it is kept with a job, so that its report outlives the log.

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "job/md_log.h"
#include "job/units.h"

namespace gpuq::md {

struct Run {
  RunLog log{};

  // The rest is known only of a run whose processes were seen.
  bool running = false;
  std::optional<Time> first_seen{};
  std::optional<Time> last_seen{};
  int processes = 0;                             // The most at once.
  std::optional<std::string> visible_devices{};  // Its CUDA_VISIBLE_DEVICES.
  std::optional<double> steps_per_second{};      // By the clock, as its log grew.
  std::optional<Time> step_reached{};            // When the log came to its present step.

  bool operator==(const Run&) const = default;
};

// The program's own figure, or else the clock's. Of a run that goes on, the figure for the stage under way.
std::optional<double> ns_per_day(const Run& run);

// From 0 to 1.
std::optional<double> progress(const Run& run);

// How long the steps that are not done would take at the run's speed.
std::optional<Milliseconds> time_left(const Run& run);

// What this run added to the simulation, in nanoseconds.
std::optional<double> simulated_ns(const Run& run);

void to_json(nlohmann::json& json, const Run& value);
void from_json(const nlohmann::json& json, Run& value);

}  // namespace gpuq::md
