#pragma once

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

// "SIGTERM".
std::string signal_name(int signal);

}  // namespace gpuq::os
