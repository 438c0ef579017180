#include "supervisor/slurm_tasks.h"

#include <algorithm>
#include <map>

#include "job/variables.h"

namespace gpuq {
namespace {

// An srun forks a helper, which is not counted.
std::vector<pid_t> sruns_in(const os::FamilyReading& family) {
  std::vector<pid_t> sruns;
  for (const auto& each : family.living) {
    if (each.short_name == "srun" && std::ranges::count(sruns, each.process.parent) == 0)
      sruns.push_back(each.process.id.pid);
  }
  return sruns;
}

}  // namespace

void add_slurm_tasks(os::FamilyReading& family, const JobRecord& job) {
  const auto sruns = sruns_in(family);
  if (sruns.empty()) return;
  const auto table = os::all_processes();
  const auto script = os::descendants(table, {family.living.front().process.parent});
  std::map<pid_t, pid_t> parents;
  for (const auto& process : table) {
    const pid_t pid = process.id.pid;
    // One computer may be several of Slurm's nodes.
    if (os::started_with_variable(pid, job_token_variable, job.token) &&
        os::started_with_variable(pid, "SLURMD_NODENAME", job.host) &&
        std::ranges::count(script, process.id, &os::Process::id) == 0)
      parents[pid] = process.parent;
  }
  for (const auto& [pid, parent] : parents) {
    if (parents.contains(parent)) continue;
    auto task = os::read_family(pid);
    // What it writes comes out of its srun.
    if (sruns.size() == 1 && !task.living.empty()) task.living.front().process.parent = sruns.front();
    family.cpu_time += task.cpu_time;
    std::ranges::move(task.living, std::back_inserter(family.living));
  }
}

}  // namespace gpuq
