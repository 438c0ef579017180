#pragma once

#include "config/instance.h"
#include "os/fd.h"
#include "os/poller.h"

namespace gpuq::daemon {

// A daemon's sole right to its state folder.
class Tenancy {
 public:
  // Fails if another daemon has it.
  explicit Tenancy(const Instance& instance);

  // Once the folder has been deleted, no command could reach this daemon, and another could start.
  bool has_lapsed() const { return lapsed_; }
  void watch(os::Poller& poller);

 private:
  os::Fd lock_;
  os::Fd lock_events_;
  bool lapsed_ = false;
};

}  // namespace gpuq::daemon
