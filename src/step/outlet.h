#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "os/fd.h"
#include "os/poller.h"

namespace gpuq::step {

// Writes to a descriptor as fast as that takes it, so that a slow reader never holds up signals or limits.
// SIGPIPE must be blocked.
class Outlet {
 public:
  explicit Outlet(os::Fd fd) : fd_(std::move(fd)) {}

  void add(std::string_view text);
  void watch(os::Poller& poller);

  // Closes the descriptor once all is written.
  void finish();

  bool is_open() const { return static_cast<bool>(fd_); }  // It also closes if its reader goes.
  std::size_t backlog() const { return backlog_; }
  bool wants_more() const;

  // Why text was lost, as on a full disk. Empty if none was.
  const std::string& loss() const { return loss_; }

 private:
  void write_ready();

  os::Fd fd_;
  std::deque<std::string> pieces_;
  std::size_t backlog_ = 0;
  bool finishing_ = false;
  std::string loss_;
};

// Above the numbers that scripts redirect by hand.
inline constexpr int first_inherited_fd = 100;

// A copy that closes on exec.
os::Fd duplicate(int fd, int lowest_number = 3);

// What one read gives, which may be nothing. Absent at the end, and if a terminal has hung up.
std::optional<std::string> read_available(int fd);

}  // namespace gpuq::step
