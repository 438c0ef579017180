#pragma once

#include <optional>

#include "os/fd.h"
#include "os/poller.h"
#include "supervisor/orders.h"

namespace gpuq {

// The supervisor's side of a job's sampler. That is a process of its own, since it reads what may block for
// good or hold anything: logs on a network disk, and the memory of processes that are stuck in the driver.
// Whatever becomes of it, the job goes on and its limits hold. One that dies is replaced.
class Sampler {
 public:
  // Before the job starts. No process is started until the first sample is due.
  explicit Sampler(const Orders& orders);

  std::optional<os::Instant> next_check() const { return next_start_; }
  int fd() const { return channel_.get(); }  // Readable once the sampler has gone.
  void check(bool job_is_suspended);

  // Once the job's last process has gone. Returns when the history is saved, or has taken too long.
  void finish(const Outcome& outcome);

 private:
  void start();
  void replace_if_gone();

  const Orders& orders_;
  os::Instant job_began_ = os::SteadyClock::now();
  Time job_began_for_files_;
  std::optional<os::Instant> next_start_;
  int starts_ = 0;
  bool suspended_ = false;
  os::Fd channel_;
};

}  // namespace gpuq
