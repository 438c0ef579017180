#pragma once

// From a user's command to a tuning that is ready to run.

#include <optional>

#include "backend/backend.h"
#include "tune/tuning.h"

namespace gpuq::tune {

struct Wishes {
  Venue venue{};
  Seconds budget = std::chrono::minutes(10);
  std::optional<Seconds> length{};
  std::optional<int> most_gpus{};
  std::optional<int> most_cpus{};
};

// The command as it would run in this folder. Fails if it cannot be tuned.
md::Benchmark study_command(const Words& command);

// What a tuning is kept under, so that `lmp < FILE` and `lmp -in FILE` are one.
Words whole_command(Words command, const md::Benchmark& benchmark);

// "GROMACS 2022.5"
std::string program_of(const md::Benchmark& benchmark);

struct Preparation {
  Tuning tuning{};
  Seconds time_limit{};  // For each benchmark's job.
};

// It asks the queue what it would accept, but submits and writes nothing.
Preparation prepare_tuning(Backend& backend, const Words& command, const md::Benchmark& benchmark,
                           const Wishes& wishes);

}  // namespace gpuq::tune
