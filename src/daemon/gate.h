#pragma once

// Whether a job's own terms let it start: its start time, its dependencies and its array's throttle.

#include <optional>
#include <string>
#include <vector>

#include "daemon/queue.h"

namespace gpuq::daemon {

struct Gate {
  std::optional<WaitReason> closed_by{};

  // What could change the verdict.
  std::vector<JobId> watched_jobs{};  // Or arrays.
  bool watches_name = false;
  std::optional<Time> alarm{};
};

Gate judge_gate(const JobRecord& job, Queue& queue, Time now);

// Those of a record's tasks that must be judged apart from the rest, because their counterparts in another
// array have fared differently. Empty if all can be judged together.
Indices tasks_to_judge_apart(const JobRecord& job, Queue& queue);

}  // namespace gpuq::daemon
