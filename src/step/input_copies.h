#pragma once

#include <deque>
#include <list>
#include <string>

#include "step/plan.h"

namespace gpuq::step {

// Gives each of several tasks all of this process's standard input, at the task's own pace. What some have
// yet to read is held once, and only up to a limit. SIGPIPE must be blocked.
class InputCopies {
 public:
  explicit InputCopies(const Voice& voice) : voice_(voice) {}

  // The task's end of its copy.
  os::Fd add(int rank);

  void watch(os::Poller& poller);
  void close() { copies_.clear(); }

 private:
  struct Copy {
    os::Fd pipe;
    int rank = 0;
    std::size_t chunk = 0;  // The one that it is to get next, counted from the start of the input.
    std::size_t offset = 0;
    os::Instant last_fed = os::SteadyClock::now();
  };

  bool is_caught_up(const Copy& copy) const { return copy.chunk == first_chunk_ + chunks_.size(); }
  void forget_what_all_have();
  void read_chunk();
  void feed(Copy& copy) const;
  void close_stalled(os::Poller& poller);

  const Voice& voice_;
  std::list<Copy> copies_;
  std::deque<std::string> chunks_;
  std::size_t first_chunk_ = 0;
  std::size_t memory_held_ = 0;
  bool ended_ = false;
};

}  // namespace gpuq::step
