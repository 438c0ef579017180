#include "supervisor/sweep.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <ranges>
#include <set>

#include "os/account.h"
#include "os/cgroup.h"
#include "os/signals.h"

namespace gpuq {
namespace {

// Only processes that may not be signalled, as under sudo, could go on forking for longer.
constexpr int most_freezing_rounds = 10;

// Stops them all, parents first. Otherwise a child born between the listing and the signal would miss it.
std::vector<os::ProcessId> freeze(JobProcesses& processes) {
  std::vector<os::ProcessId> frozen;
  std::set<os::ProcessId> seen;
  for (int round = 0; round < most_freezing_rounds; ++round) {
    const auto before = frozen.size();
    for (const auto& process : processes.list()) {
      if (seen.insert(process.id).second) os::send_signal(frozen.emplace_back(process.id), SIGSTOP);
    }
    if (frozen.size() == before) break;
  }
  return frozen;
}

bool is_mpi_launcher(os::ProcessId process) {
  constexpr auto launchers =
      std::to_array<std::string_view>({"mpirun", "mpiexec", "orterun", "prte", "hydra_", "srun"});
  const auto name = os::read_process_file(process.pid, "comm");
  return std::ranges::any_of(launchers,
                             [&](std::string_view launcher) { return name.starts_with(launcher); });
}

// SIGUSR2 would kill GROMACS outright, where SIGTERM has it write a checkpoint. An MPI launcher would pass
// the signal on or kill its ranks, which get their own, so it is left to end with them.
void send_gently(os::ProcessId process, int signal) {
  if (is_mpi_launcher(process)) return;
  const bool prefers_sigterm =
      os::readiness_for(SIGTERM, process.pid) > os::readiness_for(signal, process.pid);
  os::send_signal(process, prefers_sigterm ? SIGTERM : signal);
}

// Gives those that got it.
std::set<os::ProcessId> signal_all(JobProcesses& processes, int signal,
                                   void (*send)(os::ProcessId, int) = os::send_signal) {
  const auto frozen = freeze(processes);
  for (const auto process : frozen) send(process, signal);
  // Children first, so that no shell finds one stopped.
  for (const auto process : std::views::reverse(frozen)) os::send_signal(process, SIGCONT);
  return {frozen.begin(), frozen.end()};
}

// A shell blocks SIGTERM while it forks, so it can bear one more child before it dies of it. The children of
// a process that lives on are left alone, since they may be writing its checkpoint.
void signal_new_orphans(JobProcesses& processes, std::set<os::ProcessId>& signalled) {
  const auto all = processes.list();
  std::set<pid_t> pids;
  for (const auto& process : all) pids.insert(process.id.pid);
  for (const auto& process : all) {
    if (!pids.contains(process.parent) && signalled.insert(process.id).second)
      os::send_signal(process.id, SIGTERM);
  }
}

// SIGKILL for a job that is being ended takes away what is left of its grace.
bool told_to_kill(Inbox& inbox) {
  return std::ranges::count(inbox.instructions().signals, SIGKILL, &JobSignal::number) > 0;
}

}  // namespace

void suspend(JobProcesses& processes) {
  freeze(processes);
}

void resume(JobProcesses& processes) {
  const auto frozen = processes.list();
  for (const auto& process : std::views::reverse(frozen)) os::send_signal(process.id, SIGCONT);
}

void ask_to_end(JobProcesses& processes, const std::vector<StopSignal>& signals, Inbox& inbox) {
  const bool was_cancelled = inbox.instructions().cancel;
  for (const auto& [number, grace] : signals) {
    signal_all(processes, number, send_gently);
    for (const auto deadline = os::SteadyClock::now() + grace; os::SteadyClock::now() < deadline;) {
      if (processes.all_gone() || inbox.told_to_quit() || told_to_kill(inbox) ||
          inbox.instructions().cancel != was_cancelled)
        return;
      inbox.wait(deadline);
    }
  }
}

void sweep(JobProcesses& processes, Milliseconds grace, Inbox& inbox,
           const std::vector<std::string>& cgroups) {
  if (processes.all_gone()) return;
  const os::AsRoot root;  // Through sudo, a process may have become a third user's.
  auto signalled = signal_all(processes, SIGTERM);

  // The end of a child wakes the inbox at once. The pauses are for processes that are not children.
  const auto kill_at = os::SteadyClock::now() + grace;
  for (Milliseconds pause{5}; !processes.all_gone(); pause = std::min(2 * pause, Milliseconds(500))) {
    const auto now = os::SteadyClock::now();
    if (now >= kill_at || told_to_kill(inbox)) {
      for (const auto& group : cgroups) os::kill_cgroup(group);
      for (const auto& process : processes.list()) os::send_signal(process.id, SIGKILL);
    } else {
      signal_new_orphans(processes, signalled);
    }
    inbox.wait(now < kill_at ? std::min(kill_at, now + pause) : now + pause);
  }
}

}  // namespace gpuq
