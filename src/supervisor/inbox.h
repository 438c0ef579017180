#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/fd.h"
#include "os/poller.h"
#include "os/signals.h"
#include "supervisor/instructions.h"

namespace gpuq {

// Everything that can wake a supervisor: its children, signals, and callers on the control socket.
class Inbox {
 public:
  explicit Inbox(os::Fd listener);
  Inbox(os::Fd listener, std::initializer_list<int> signals);  // For a caller that takes the others itself.

  // Sleeps until one of those has something, or the deadline has come, or `other` can be read.
  void wait(std::optional<os::Instant> deadline, int other = -1);

  Instructions& instructions() { return instructions_; }
  bool told_to_quit() const { return told_to_quit_; }  // By a signal, as at shutdown.
  bool daemon_is_listening() const;

  // To a daemon, a supervisor counts as gone when its connection ends. This listens no more, and ends all but
  // that of the daemon that started the supervisor. Empty if that one has gone.
  os::Fd close_all_but_first();

 private:
  struct Caller {
    os::Fd socket;
    bool is_trusted = false;  // A shared queue's job may ask to be cancelled, and nothing else.
    bool was_first = false;   // The daemon connects before there is a supervisor.
    std::string said{};
  };

  void take_call();

  os::SignalQueue signals_;
  os::Fd listener_;
  std::vector<Caller> callers_;
  Instructions instructions_;
  bool told_to_quit_ = false;
  bool has_been_called_ = false;
};

}  // namespace gpuq
