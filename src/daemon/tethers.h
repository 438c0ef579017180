#pragma once

#include <map>
#include <vector>

#include "daemon/queue.h"
#include "os/poller.h"

namespace gpuq::daemon {

// Connections to the commands that interactive jobs belong to. They are made anew after a restart.
class Tethers {
 public:
  explicit Tethers(const Queue& queue);

  void attach(const JobRecord& job);

  // The unfinished jobs whose commands have gone, and that have yet to be cancelled.
  std::vector<JobId> loose();

  void watch(os::Poller& poller);

 private:
  const Queue& queue_;
  std::map<JobId, os::Fd> connections_;
};

}  // namespace gpuq::daemon
