#pragma once

#include <optional>

#include "schedule/scheduler.h"

namespace gpuq {

// Follows a pass, to carry the promise from its situation to its plan.
class PromiseKeeper {
 public:
  explicit PromiseKeeper(const Situation& situation);

  // The job that goes before all ranks.
  std::optional<JobId> due() const;

  void examine(JobId job);  // Each job, before anything is decided about it.
  void release(JobId job);  // It starts, or no job's end would help it.
  void overtake();          // The job being examined starts in its own right, not as backfill.
  void offer(JobId job);    // Something lies idle for it.

  const std::optional<Promise>& promise() const { return promise_; }

 private:
  std::optional<Promise> promise_;
  bool has_had_turn_ = false;
};

}  // namespace gpuq
