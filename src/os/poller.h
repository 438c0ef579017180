#pragma once

#include <poll.h>

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

namespace gpuq::os {

using SteadyClock = std::chrono::steady_clock;
using Instant = SteadyClock::time_point;

// One call of poll(2). A loop makes a new one for each turn, so nothing is ever unregistered.
class Poller {
 public:
  // The reaction also runs if the other side has gone.
  void on_readable(int fd, std::function<void()> reaction) { add(fd, POLLIN, std::move(reaction)); }
  void on_writable(int fd, std::function<void()> reaction) { add(fd, POLLOUT, std::move(reaction)); }
  void wake_by(std::optional<Instant> deadline);

  // Sleeps until a descriptor is ready or the earliest deadline has come, and runs the reactions.
  // Gives their number.
  int wait();
  bool is_overdue() const { return deadline_ && *deadline_ <= SteadyClock::now(); }

 private:
  void add(int fd, short events, std::function<void()> reaction);

  std::vector<pollfd> watched_;
  std::vector<std::function<void()>> reactions_;
  std::optional<Instant> deadline_;
};

}  // namespace gpuq::os
