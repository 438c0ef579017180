#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>

#include "os/signals.h"

namespace gpuq::step {

// While it lives, catches the signals by which a user speaks to a command that runs something for them.
class UserSignals {
 public:
  struct Sent {
    int number = 0;
    pid_t sender = 0;
  };

  UserSignals();
  UserSignals(const UserSignals&) = delete;
  UserSignals& operator=(const UserSignals&) = delete;
  ~UserSignals();

  // It also stirs when a child ends, the window changes or the process is continued.
  int fd() const { return queue_.fd(); }

  // The next that is to be passed on.
  std::optional<Sent> next() const;

 private:
  sigset_t earlier_mask_;
  os::SignalQueue queue_;
};

}  // namespace gpuq::step
