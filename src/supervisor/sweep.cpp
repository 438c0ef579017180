#include "supervisor/sweep.h"

#include <algorithm>
#include <csignal>

namespace gpuq {

void sweep(JobProcesses& processes, Milliseconds grace, Inbox& inbox) {
  if (processes.all_gone()) return;
  for (const auto& process : processes.list()) {
    os::send_signal(process.id, SIGTERM);
    os::send_signal(process.id, SIGCONT);  // A stopped process could not act on it.
  }

  // The end of a child wakes the inbox at once. The pauses are for processes that are not children.
  const auto kill_at = os::SteadyClock::now() + grace;
  for (Milliseconds pause{5}; !processes.all_gone(); pause = std::min(2 * pause, Milliseconds(500))) {
    const auto now = os::SteadyClock::now();
    if (now >= kill_at) {
      for (const auto& process : processes.list()) os::send_signal(process.id, SIGKILL);
    }
    inbox.wait(now < kill_at ? std::min(kill_at, now + pause) : now + pause);
  }
}

}  // namespace gpuq
