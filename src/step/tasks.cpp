#include "step/tasks.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "mps/control.h"

namespace gpuq::step {

Tasks::Tasks() {
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) fail_errno("cannot become a subreaper");
}

Tasks::~Tasks() {
  while (!childless_) {
    for (const auto& process : Tasks::list()) os::send_signal(process.id, SIGKILL);
    childless_ = waitpid(-1, nullptr, __WALL) < 0 && errno == ECHILD;
  }
}

std::map<int, std::vector<int>> Tasks::reap() {
  std::map<int, std::vector<int>> ranks;
  int status = 0;
  pid_t child = 0;
  while ((child = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
    if (const auto task = running_.extract(child)) {
      ended_[task.mapped()] = status;
      ranks[status].push_back(task.mapped());
    }
  }
  childless_ = child < 0 && errno == ECHILD;
  for (auto& [common_status, alike] : ranks) std::ranges::sort(alike);
  return ranks;
}

std::optional<pid_t> Tasks::running(int rank) const {
  const auto task = std::ranges::find_if(running_, [&](const auto& entry) { return entry.second == rank; });
  return task != running_.end() ? std::optional(task->first) : std::nullopt;
}

void Tasks::signal(int number) {
  if (mps::own_pipe_folder()) mps::prepare_clients_for(number, list());
  for (const auto& process : list()) os::send_signal(process.id, number);
}

std::vector<os::Process> Tasks::list() {
  return os::descendants(os::all_processes(), {getpid()});
}

}  // namespace gpuq::step
