#pragma once

#include <vector>

#include "job/job_ref.h"

namespace gpuq {

inline constexpr std::size_t max_conditions = 10'000;

// Something that must be true of another job. Of an array, it is judged once all the tasks meant have ended.
struct Condition {
  enum class Kind {
    Started,  // Or was cancelled first; and `delay` has passed since.
    Ended,
    Succeeded,
    Failed,             // In any way. Of an array, one task is enough.
    SameTaskSucceeded,  // Each task of an array waits for its namesake in the other.
    NoNamesake,         // No job of the same name runs or is ahead in the queue. `job` is not used.
  };

  Kind kind = Kind::Ended;
  JobRef job{};
  Seconds delay{};

  bool operator==(const Condition&) const = default;
};

// A job may start when each list has a condition that holds.
using Dependencies = std::vector<std::vector<Condition>>;

}  // namespace gpuq
