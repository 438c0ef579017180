#include "daemon/shared_cards.h"

#include <vector>

#include "machine/compute_mode.h"
#include "machine/mps_server.h"
#include "os/process.h"

namespace gpuq::daemon {
namespace {

// A supervisor adopts its job's orphans, so it is above each of the job's processes. Only files that the
// kernel serves without waiting for the process are read, which rules out its environment.
bool is_surely_outside_jobs(pid_t pid) {
  constexpr int most_generations = 200;
  for (int generation = 0; generation < most_generations; ++generation) {
    // It has just ended, or the driver's pids mean nothing here, as in a container.
    const auto process = os::find_process(pid);
    if (!process || os::read_process_file(pid, "comm") == "gpuq-supervisor\n") return false;
    if (process->parent == 0) return true;
    pid = process->parent;
  }
  return false;
}

}  // namespace

std::map<int, std::string> unshareable_cards(const Snapshot& seen) {
  std::map<int, std::string> cards;
  for (int card = 0; const auto& status : seen.status) {
    if (admits_one_process(status)) cards[card] = "is in exclusive-process mode";
    ++card;
  }
  return cards;
}

GpuStatus without_jobs_processes(GpuStatus status) {
  // An MPS server is no job's descendant. A stranger's shows by its clients.
  std::erase_if(status.processes, [](const GpuStatus::Process& process) {
    return is_mps_server(process) || !is_surely_outside_jobs(process.pid);
  });
  return status;
}

}  // namespace gpuq::daemon
