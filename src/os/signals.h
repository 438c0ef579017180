#pragma once

#include <sys/types.h>

#include <initializer_list>
#include <optional>
#include <string>

#include "os/fd.h"

namespace gpuq::os {

// Blocks some signals and delivers them through a descriptor instead.
class SignalQueue {
 public:
  explicit SignalQueue(std::initializer_list<int> signals);

  int fd() const { return queue_.get(); }
  std::optional<int> next();

 private:
  Fd queue_;
};

// Whether the process now catches, ignores or blocks the signal. False if it has gone.
bool is_prepared_for(int signal, pid_t pid);

// "SIGTERM".
std::string signal_name(int signal);

}  // namespace gpuq::os
