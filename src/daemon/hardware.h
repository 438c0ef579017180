#pragma once

#include <optional>
#include <string>

#include "machine/probe.h"
#include "os/poller.h"

namespace gpuq::daemon {

// The machine as it was last seen. A real one is looked at only when asked, so an idle daemon does nothing.
class Hardware {
 public:
  explicit Hardware(const std::optional<std::string>& description);

  const Snapshot& snapshot() const { return snapshot_; }
  const Machine& machine() const { return snapshot_.machine; }

  // Asks the driver and waits a while. A late answer comes through `watch`; until then this does nothing.
  void look(Milliseconds patience);

  // Why the snapshot's cards cannot be vouched for, if they cannot.
  const std::string& doubt() const { return doubt_; }

  // Whether a late answer has come since the last call.
  bool take_late_answer() { return std::exchange(late_answer_, false); }

  void watch(os::Poller& poller);

 private:
  void accept(Snapshot seen);
  void give_up(std::string problem);

  Snapshot snapshot_;
  std::optional<Probe> probe_;
  os::Instant probe_expires_;
  std::string doubt_;
  bool late_answer_ = false;
};

}  // namespace gpuq::daemon
