#pragma once

// Whether a job's own terms let it start: its start time, its dependencies and its array's throttle.

#include <optional>
#include <string>
#include <vector>

#include "daemon/queue.h"

namespace gpuq::daemon {

struct Gate {
  std::optional<WaitReason> closed_by{};
  bool dependencies_are_met = false;

  // What could change the verdict, besides a free place under its array's throttle.
  std::vector<JobId> watched_jobs{};  // Or arrays.
  bool watches_name = false;
  std::optional<Time> alarm{};
};

// One unmet dependency is enough to keep a gate closed, but it takes all to tell whether the job is hopeless.
enum class Inquiry { Brief, Full };

Gate judge_gate(const JobRecord& job, Queue& queue, Time now, Inquiry inquiry);

// Those of a record's tasks that must be judged apart from the rest, because their counterparts in another
// array have fared differently. Empty if all can be judged together.
Indices tasks_to_judge_apart(const JobRecord& job, Queue& queue);

}  // namespace gpuq::daemon
