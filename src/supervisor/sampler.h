#pragma once

#include <optional>

#include "md/run_watch.h"
#include "os/fd.h"
#include "os/poller.h"
#include "supervisor/orders.h"

namespace gpuq {

// The supervisor's side of a job's sampler. That is a process of its own, since it reads what may block for
// good or hold anything: logs on a network disk, and the memory of processes that are stuck in the driver.
// Whatever becomes of it, the job goes on and its limits hold.
class Sampler {
 public:
  // Before the job starts. No process is started until the first sample is due.
  explicit Sampler(const Orders& orders);

  std::optional<os::Instant> next_check() const;
  void check(bool job_is_suspended);

  // Once the job's last process has gone. Returns when the history is saved, or has taken too long.
  void finish(const Outcome& outcome);

 private:
  void start();

  const Orders& orders_;
  md::RunWatch runs_;
  os::Instant job_began_ = os::SteadyClock::now();
  bool started_ = false;
  bool suspended_ = false;
  os::Fd channel_;
};

}  // namespace gpuq
