#include "step/user_signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include "os/signals.h"

namespace gpuq::step {
namespace {

sigset_t blocked_signals() {
  sigset_t mask;
  sigprocmask(SIG_SETMASK, nullptr, &mask);
  return mask;
}

}  // namespace

UserSignals::UserSignals()
    : earlier_mask_(blocked_signals()), queue_{SIGINT,  SIGQUIT, SIGTERM, SIGHUP,   SIGUSR1, SIGUSR2,
                                               SIGALRM, SIGPIPE, SIGCHLD, SIGWINCH, SIGCONT} {
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, children leave no status.
}

UserSignals::~UserSignals() {
  while (next()) {
  }
  sigprocmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

std::optional<UserSignals::Sent> UserSignals::next() const {
  for (signalfd_siginfo info{}; read(queue_.fd(), &info, sizeof info) > 0;) {
    const auto number = static_cast<int>(info.ssi_signo);
    const bool only_wakes = number == SIGPIPE || number == SIGCHLD || number == SIGWINCH || number == SIGCONT;
    if (!only_wakes && (number != SIGHUP || !os::is_ignored(SIGHUP)))
      return Sent{number, static_cast<pid_t>(info.ssi_pid)};
  }
  return std::nullopt;
}

}  // namespace gpuq::step
