#pragma once

// Runs a tuning's benchmarks, one job at a time so that they do not disturb each other.

#include <optional>

#include "backend/backend.h"
#include "os/poller.h"
#include "tune/archive.h"
#include "tune/search.h"

namespace gpuq::tune {

struct SessionRules {
  os::Instant began{};     // The budget counts from here.
  Seconds free_waiting{};  // So much time in the queue does not count against it.
  Seconds time_limit{};    // For each job.
  int most_repeats = usual_repeats;
};

// Enters the tuning in the archive, and saves it after each benchmark. Gives the signal that stopped it, if
// one did. No job is left behind.
std::optional<int> run_session(Backend& backend, const md::Benchmark& benchmark, const SessionRules& rules,
                               const Archive& archive, Tuning& tuning);

}  // namespace gpuq::tune
