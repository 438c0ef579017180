#include "machine/probe.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "machine/codec.h"
#include "os/error.h"
#include "os/json.h"
#include "os/socket.h"
#include "os/spawn.h"
#include "syntax/amounts.h"

namespace gpuq {
namespace {

using Deadline = std::chrono::steady_clock::time_point;

bool readable_before(int fd, Deadline deadline) {
  pollfd watched{.fd = fd, .events = POLLIN, .revents = 0};
  const auto remaining = [&] {
    const auto left = std::chrono::ceil<Milliseconds>(deadline - std::chrono::steady_clock::now());
    return static_cast<int>(std::max(left, Milliseconds(0)).count());
  };
  return TEMP_FAILURE_RETRY(poll(&watched, 1, remaining())) > 0;
}

}  // namespace

Probe::Probe() : Probe(os::this_program, os::current_environment()) {}

Probe::Probe(const std::string& program, const os::Environment& environment) {
  auto [ours, theirs] = os::socket_pair(SOCK_STREAM);
  channel_ = std::move(ours);
  os::spawn({.program = program,
             .arguments = {"gpuq", "probe"},
             .descriptors = {{STDIN_FILENO, theirs.get()}, {STDOUT_FILENO, theirs.get()}},
             .environment = environment});
}

void Probe::ask() {
  // If the process has ended, `receive` says so.
  if (!std::exchange(busy_, true)) TEMP_FAILURE_RETRY(send(fd(), "\n", 1, MSG_NOSIGNAL));
}

std::optional<Snapshot> Probe::receive() {
  if (!os::read_some(fd(), received_)) {
    busy_ = false;
    fail("the process that probes the hardware has ended; `echo | gpuq probe` may show why");
  }
  for (std::size_t end = 0; (end = received_.find('\n')) != std::string::npos;) {
    const auto message = os::decode(std::string_view(received_).substr(0, end));
    received_.erase(0, end + 1);
    if (message.contains("machine")) {
      busy_ = false;
      return message.get<Snapshot>();
    }
    without_gpus_ = message.get<Machine>();
  }
  return std::nullopt;
}

Snapshot Probe::ask_and_wait(Milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  auto problem = fmt::format("NVIDIA's driver has not answered in {}; if `nvidia-smi` hangs too, reboot",
                             format_duration(patience));
  ask();
  try {
    // The cores come before any call to the driver, and there is no answer without them.
    while (!without_gpus_ || readable_before(fd(), deadline)) {
      if (auto snapshot = receive()) return *snapshot;
    }
  } catch (const Error& error) {
    if (!without_gpus_) throw;
    problem = error.what();
  }
  Snapshot snapshot{.machine = *without_gpus_};
  snapshot.machine.driver_problem = problem;
  return snapshot;
}

}  // namespace gpuq
