#include "mps/control.h"

#include <algorithm>
#include <csignal>
#include <utility>

#include "job/units.h"
#include "os/capture.h"
#include "os/error.h"
#include "os/signals.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::mps {
namespace {

constexpr Seconds answer_patience{10};

}  // namespace

std::optional<Path> find_control_program() {
  return os::find_program(control_program, os::variable("PATH").value_or("/usr/bin:/bin"), ".");
}

std::optional<Path> own_pipe_folder() {
  const auto folder = os::variable(pipe_variable);
  return folder && folder->starts_with(folder_prefix) ? std::optional<Path>(*folder) : std::nullopt;
}

std::vector<pid_t> pids_in(std::string_view answer) {
  std::vector<pid_t> found;
  for (const auto line : split(answer, '\n')) {
    const auto pid = to_integer(trim(line)).value_or(0);
    if (pid > 0 && std::in_range<pid_t>(pid)) found.push_back(static_cast<pid_t>(pid));
  }
  return found;
}

std::optional<std::string> Control::ask(const std::string& request) const {
  const auto program = find_control_program();
  if (!program) return std::nullopt;
  auto environment = os::current_environment();
  environment[pipe_variable] = pipe_folder_;
  try {
    const auto answer = os::capture({"/bin/sh", "-c", R"(echo "$1" | "$0")", *program, request},
                                    answer_patience, environment);
    return answer.status == 0 ? std::optional(answer.output) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Control::terminate_clients(const std::optional<std::vector<pid_t>>& only) const {
  for (const pid_t server : servers()) {
    for (const pid_t client : pids(fmt::format("get_client_list {}", server))) {
      if (only && std::ranges::count(*only, client) == 0) continue;
      // A daemon that hangs is not waited for once for each client.
      if (!ask(fmt::format("terminate_client {} {}", server, client))) return;
    }
  }
}

void prepare_clients_for(int signal, const std::vector<os::Process>& processes) {
  const auto folder = own_pipe_folder();
  if (!folder || signal == SIGCONT) return;
  // One that catches the signal needs its card to write a checkpoint.
  std::vector<pid_t> doomed;
  for (const auto& process : processes) {
    if (signal == SIGKILL || os::readiness_for(signal, process.id.pid) == os::Readiness::None)
      doomed.push_back(process.id.pid);
  }
  if (!doomed.empty()) Control(*folder).terminate_clients(doomed);
}

}  // namespace gpuq::mps
