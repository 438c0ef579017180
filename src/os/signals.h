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

// All of them. One that is pending takes effect.
void unblock_signals();

// Blocking says less than a handler does. It may mean that the signal is awaited, but a shell also blocks
// every signal while it starts a command.
enum class Readiness { None, Blocks, CatchesOrIgnores };

// None if the process has gone.
Readiness readiness_for(int signal, pid_t pid);

// As SIGHUP is under nohup. A SignalQueue delivers it even so.
bool is_ignored(int signal);

// "SIGTERM".
std::string signal_name(int signal);

}  // namespace gpuq::os
