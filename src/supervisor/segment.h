#pragma once

// One run of a job that has `--continue`, as a supervisor, an heir or a node's attendant sees it through. For
// any other job this does nothing.

#include <functional>
#include <optional>

#include "stages/halt.h"
#include "supervisor/orders.h"

namespace gpuq {

// How long before its time limit a continued job is asked to save its state.
Milliseconds lead_for(const Continuation& continuation, std::optional<Seconds> time_limit);

class Segment {
 public:
  // Sleeps until that moment at the latest. False if the job is to end at once instead.
  using Wait = std::function<bool(os::Instant)>;

  Segment(const Orders& orders, stages::ProcessList processes);

  explicit operator bool() const { return continuation_.has_value(); }

  // Makes these, a copy of the orders, start the job where its last run ended. If the job must not run, gives
  // its outcome instead.
  std::optional<Outcome> open(Orders& orders);

  void set_time_limit(os::Instant counted_from, std::optional<Seconds> limit);

  std::optional<os::Instant> next_check() const;

  // The reason to stop the run, if its time is nearly up or one of its stages cannot go on.
  std::optional<Outcome> check();

  // Whether a run that is stopped for this reason should save its state first.
  bool saves_at(const Outcome& reason, bool is_cancelled) const;

  stages::HaltOrders halt_orders(const Outcome& reason) const;

  // Returns when the programs have saved their state, or their time for that is up. What is left is to be
  // swept.
  void halt(
      const Outcome& reason, const stages::HaltOrders& orders, const Wait& wait,
      const std::function<bool()>& halts_elsewhere = [] { return false; });

  // Once the job's processes have ended: decides whether it continues, and tells its output if it was halted.
  void close(Outcome& outcome, bool is_cancelled);

  bool was_halted() const { return was_halted_; }

 private:
  const JobRecord& job_;
  const std::optional<Continuation>& continuation_ = job_.spec.continuation;
  Seconds kill_wait_;
  bool under_slurm_;
  stages::StageBook book_;
  os::Fd watch_;
  stages::ProcessList processes_;
  md::EngineProcesses engines_;
  os::Instant began_ = os::SteadyClock::now();
  os::Instant next_look_ = began_;
  std::optional<os::Instant> end_;
  std::optional<Seconds> time_limit_;
  bool was_halted_ = false;
};

}  // namespace gpuq
