#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "job/job_ref.h"

namespace gpuq {

inline constexpr std::size_t max_conditions = 10'000;

// A test of a number, such as "> 3".
struct Comparison {
  // The values are stored, so new ones go last.
  enum class Relation { Equal, Unequal, Less, AtMost, Greater, AtLeast };

  bool holds_for(int number) const;
  bool operator==(const Comparison&) const = default;

  Relation relation = Relation::Equal;
  int value = 0;
};

// As C writes them: "==", "<=".
std::optional<Comparison::Relation> relation_named(std::string_view name);

// Something that must be true of another job. Of an array, it is judged once all the tasks meant have ended,
// unless they are counted.
struct Condition {
  // The values are stored, so new ones go last.
  enum class Kind {
    Started,  // Or was cancelled first; and `delay` has passed since.
    Ended,
    Succeeded,
    Failed,      // In any way. Of an array, one task is enough.
    NoNamesake,  // No job of the same name runs or is ahead in the queue. `job` is not used.
    // These three only with `count`.
    Waiting,
    Held,
    Running,
  };

  Kind kind = Kind::Ended;
  JobRef job{};
  Seconds delay{};
  bool task_by_task = false;  // Each task of an array waits only for its namesake in the other.
  bool negated = false;
  std::optional<Comparison> count{};        // Of the tasks for which `kind` is true. A plain job is one task.
  std::optional<Comparison> exit_status{};  // With Failed and `count`: only such failures are counted.

  bool operator==(const Condition&) const = default;
};

// A job may start when each list has a condition that holds.
using Dependencies = std::vector<std::vector<Condition>>;

}  // namespace gpuq
