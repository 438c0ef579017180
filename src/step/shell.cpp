#include "step/shell.h"

#include <algorithm>
#include <array>
#include <csignal>

#include "os/file.h"
#include "os/process.h"

namespace gpuq::step {

bool is_bare_shell(const Words& command) {
  constexpr auto shells =
      std::to_array<std::string_view>({"bash", "csh", "dash", "fish", "ksh", "sh", "tcsh", "zsh"});
  const auto is_flag = [](const std::string& word) { return word.starts_with('-'); };
  return std::ranges::count(shells, Path(command.at(0)).filename().native()) > 0 &&
         std::all_of(command.begin() + 1, command.end(), is_flag);
}

void dismiss_shell(pid_t shell, os::Poller& poller) {
  if (os::descendants(os::all_processes(), {shell}).empty()) kill(shell, SIGHUP);
  poller.wake_by(os::SteadyClock::now() + std::chrono::milliseconds(200));
}

}  // namespace gpuq::step
