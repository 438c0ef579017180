#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/fairness.h"
#include "job/units.h"

namespace gpuq {

// What a job's queue is called if it names none and none is configured.
inline constexpr const char* default_queue_name = "normal";

// A configured queue, which Slurm calls a partition.
struct QueueRules {
  std::string name{};
  std::optional<Seconds> time_limit{};     // The most that a job may ask for, and its default.
  std::optional<std::vector<int>> gpus{};  // The cards that its jobs may have; absent for all.
  std::optional<int> max_gpus{};           // For each job.
  bool is_default = false;
  int priority = 0;      // Points for each of its jobs.
  Limits limits{};       // For all of its jobs together.
  Limits user_limits{};  // For each user's jobs in it.

  bool operator==(const QueueRules&) const = default;
};

}  // namespace gpuq
