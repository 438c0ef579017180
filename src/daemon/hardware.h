#pragma once

#include <optional>
#include <string>

#include "machine/probe.h"
#include "os/poller.h"

namespace gpuq::daemon {

// How long a person who has asked about the cards waits for the driver.
inline constexpr Seconds inspect_patience{5};

// The machine as it was last seen. A real one is looked at only when asked, so an idle daemon does nothing.
class Hardware {
 public:
  explicit Hardware(const std::optional<std::string>& description);

  const Snapshot& snapshot() const { return snapshot_; }
  const Machine& machine() const { return snapshot_.machine; }

  // Asks the driver, unless it owes an answer, and waits until that is so late. Then it comes through
  // `watch`.
  void look(Milliseconds patience);

  // Whether the driver has answered a question put since then, or is overdue. This asks, but never waits.
  bool has_looked_since(os::Instant moment);

  // Why the snapshot's cards cannot be vouched for, if they cannot.
  const std::string& doubt() const { return doubt_; }

  // Whether a late answer has come since the last call.
  bool take_late_answer() { return std::exchange(late_answer_, false); }

  void watch(os::Poller& poller);

 private:
  bool is_asking() const { return probe_ && probe_->busy(); }
  void ask();
  void accept(Snapshot seen);
  void give_up(std::string problem);

  Snapshot snapshot_;
  std::optional<Probe> probe_;
  os::Instant probe_expires_;
  os::Instant asked_;
  bool is_overdue_ = false;
  std::string doubt_;
  bool late_answer_ = false;
};

}  // namespace gpuq::daemon
