#pragma once

#include <optional>

#include "job/record.h"
#include "os/poller.h"
#include "supervisor/job_processes.h"
#include "supervisor/memory_fence.h"

namespace gpuq {

// Notices when a job passes the limits that it asked for. A job with none, and no fence around its memory, is
// never looked at.
class LimitWatch {
 public:
  explicit LimitWatch(const JobSpec& spec, const MemoryFence* fence = nullptr);

  // A job that is given more time is warned again.
  void set_time_limit(std::optional<Seconds> limit);

  // Leaves out a time for which the job was suspended.
  void discount(os::SteadyClock::duration pause);

  std::optional<Seconds> time_limit() const { return time_limit_; }
  os::Instant began() const { return began_; }  // Later by the time for which it was suspended.

  std::optional<os::Instant> next_check() const;

  // The signal that warns of the time limit, once, when it is due.
  std::optional<JobSignal> take_warning();

  // The state and cause with which the job is to end, if it has passed a limit.
  std::optional<Outcome> check(JobProcesses& processes);

  // The same if the kernel has killed one of its processes, which only a fence can tell.
  std::optional<Outcome> memory_kill() const { return fence_ != nullptr ? fence_->breach() : std::nullopt; }

 private:
  bool watches_memory() const { return spec_.memory_limit || fence_ != nullptr; }

  const JobSpec& spec_;
  const MemoryFence* fence_;
  os::Instant began_ = os::SteadyClock::now();
  os::Instant next_memory_check_ = began_;
  std::optional<Seconds> time_limit_;
  std::optional<os::Instant> warning_due_;
};

}  // namespace gpuq
