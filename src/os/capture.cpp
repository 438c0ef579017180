#include "os/capture.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "os/error.h"
#include "os/spawn.h"

namespace gpuq::os {
namespace {

bool has_exited(pid_t child) {
  siginfo_t news{};
  return waitid(P_PID, child, &news, WEXITED | WNOHANG | WNOWAIT) != 0 || news.si_pid == child;
}

}  // namespace

Captured capture(const std::vector<std::string>& command, std::chrono::seconds patience,
                 const std::optional<Environment>& environment) {
  // Not a pipe, which a daemon that the command leaves behind would hold open.
  const auto output = memory_file("");
  const pid_t child = spawn({.program = command.at(0),
                             .arguments = command,
                             .descriptors = {{STDOUT_FILENO, output.get()}, {STDERR_FILENO, output.get()}},
                             .environment = environment});
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!has_exited(child)) {
    if (std::chrono::steady_clock::now() > deadline) {
      // It is not waited for: a call that hangs in a driver outlasts even this signal.
      kill(-child, SIGKILL);
      fail("{} did not answer within {} seconds", command[0], patience.count());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  const int status = wait_for(child);
  lseek(output.get(), 0, SEEK_SET);
  return {status, read_all(output.get(), 1 << 20)};
}

}  // namespace gpuq::os
