#include "os/poller.h"

#include <algorithm>
#include <climits>

#include "os/error.h"

namespace gpuq::os {

void Poller::add(int fd, short events, std::function<void()> reaction) {
  watched_.push_back({fd, events, 0});
  reactions_.push_back(std::move(reaction));
}

void Poller::wake_by(std::optional<Instant> deadline) {
  if (deadline && (!deadline_ || *deadline < *deadline_)) deadline_ = deadline;
}

int Poller::wait() {
  int timeout = -1;
  if (deadline_) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(*deadline_ - SteadyClock::now());
    timeout = static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, INT_MAX));
  }
  if (poll(watched_.data(), watched_.size(), timeout) < 0 && errno != EINTR) fail_errno("cannot poll");
  int count = 0;
  for (std::size_t at = 0; at < watched_.size(); ++at) {
    if (watched_[at].revents == 0) continue;
    reactions_[at]();
    ++count;
  }
  return count;
}

}  // namespace gpuq::os
