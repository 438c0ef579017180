#include "os/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "os/error.h"
#include "os/kernel_text.h"
#include "os/process.h"

namespace gpuq::os {

SignalQueue::SignalQueue(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  sigprocmask(SIG_BLOCK, &set, nullptr);
  queue_ = Fd(signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!queue_) fail_errno("cannot receive signals");
}

std::optional<int> SignalQueue::next() {
  signalfd_siginfo info{};
  if (read(queue_.get(), &info, sizeof info) <= 0) return std::nullopt;
  return info.ssi_signo;
}

void unblock_signals() {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

Readiness readiness_for(int signal, pid_t pid) {
  return readiness_in(read_process_file(pid, "status"), signal);
}

bool is_ignored(int signal) {
  struct sigaction action{};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

std::string signal_name(int signal) {
  // glibc has sigabbrev_np only from 2.32 on.
  constexpr std::array names{"HUP",  "INT",    "QUIT", "ILL",   "TRAP", "ABRT", "BUS",  "FPE",
                             "KILL", "USR1",   "SEGV", "USR2",  "PIPE", "ALRM", "TERM", "STKFLT",
                             "CHLD", "CONT",   "STOP", "TSTP",  "TTIN", "TTOU", "URG",  "XCPU",
                             "XFSZ", "VTALRM", "PROF", "WINCH", "POLL", "PWR",  "SYS"};
  static_assert(SIGUSR1 == 10 && SIGSYS == names.size(), "this architecture numbers its signals otherwise");
  if (signal < 1 || signal > SIGSYS) return fmt::format("signal {}", signal);
  return fmt::format("SIG{}", names.at(signal - 1));
}

}  // namespace gpuq::os
