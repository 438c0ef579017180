#include "supervisor/inbox.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "os/socket.h"
#include "os/spawn.h"

namespace gpuq {
namespace {

constexpr std::size_t longest_instruction = 4096;
constexpr int most_untrusted_callers = 16;

}  // namespace

Inbox::Inbox(os::Fd listener)
    : Inbox(std::move(listener), {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGPIPE, SIGUSR1, SIGUSR2}) {}

Inbox::Inbox(os::Fd listener, std::initializer_list<int> signals)
    : signals_(signals), listener_(std::move(listener)) {}

void Inbox::wait(std::optional<os::Instant> deadline, int other) {
  os::Poller poller;
  poller.wake_by(deadline);
  poller.on_readable(other, [] {});
  poller.on_readable(signals_.fd(), [&] {
    while (const auto signal = signals_.next()) told_to_quit_ |= signal == SIGTERM || signal == SIGINT;
  });
  for (auto& caller : callers_) {
    poller.on_readable(caller.socket.get(), [&] {
      if (!os::read_some(caller.socket.get(), caller.said)) caller.socket.close();
      for (std::size_t end = 0; (end = caller.said.find('\n')) != std::string::npos;
           caller.said.erase(0, end + 1)) {
        const auto line = std::string_view(caller.said).substr(0, end);
        if (caller.is_trusted || line.starts_with("cancel")) instructions_.read(line);
      }
      if (caller.said.size() > longest_instruction) caller.socket.close();
    });
  }
  // Last, since it moves the callers.
  poller.on_readable(listener_.get(), [&] { take_call(); });
  poller.wait();
  std::erase_if(callers_, [](const Caller& caller) { return !caller.socket; });
  // A daemon that descended from this process would be swept away with the job.
  if (std::exchange(instructions_.start_daemon, false)) {
    os::spawn_unrelated({.program = os::this_program, .arguments = {"gpuq", "daemon", "start"}});
  }
}

void Inbox::take_call() {
  auto socket = os::accept_from(listener_);
  const bool is_trusted = os::peer_of(socket).uid == getuid();
  if (is_trusted || std::ranges::count(callers_, false, &Caller::is_trusted) < most_untrusted_callers)
    callers_.push_back({std::move(socket), is_trusted, !std::exchange(has_been_called_, true)});
}

bool Inbox::daemon_is_listening() const {
  return std::ranges::any_of(callers_, &Caller::is_trusted);
}

os::Fd Inbox::close_all_but_first() {
  listener_.close();
  auto callers = std::exchange(callers_, {});
  return !callers.empty() && callers.front().was_first ? std::move(callers.front().socket) : os::Fd();
}

}  // namespace gpuq
