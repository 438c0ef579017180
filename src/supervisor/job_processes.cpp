#include "supervisor/job_processes.h"

#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "job/variables.h"
#include "os/account.h"
#include "os/cgroup.h"

namespace gpuq {

Descendants::Descendants() {
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) fail_errno("cannot become a subreaper");
}

std::vector<os::Process> Descendants::list() {
  const os::AsRoot root;  // /proc may hide some from their own user.
  return os::descendants(os::all_processes(), {getpid()});
}

bool Descendants::all_gone() {
  reap();
  return childless_;
}

void Descendants::reap() {
  int status = 0;
  pid_t child = 0;
  for (rusage used{}; (child = wait4(-1, &status, WNOHANG | __WALL, &used)) > 0;) {
    if (child == leader_ && !leader_status_) leader_status_ = status;
    timeradd(&usage_.ru_utime, &used.ru_utime, &usage_.ru_utime);
    timeradd(&usage_.ru_stime, &used.ru_stime, &usage_.ru_stime);
    usage_.ru_maxrss = std::max(usage_.ru_maxrss, used.ru_maxrss);
  }
  childless_ = child < 0 && errno == ECHILD;
}

Survivors::Survivors(const JobRecord& job, StartMark mark)
    : token_(job.token), badge_(badge_name(job)), mark_(std::move(mark)) {
  // After a reboot, the same pid and start time are another process.
  if (mark_.boot_id == os::boot_id()) known_.insert(mark_.leader);
}

std::vector<os::Process> Survivors::list() {
  return among(os::all_processes());
}

// A process may start another and end between being listed and being looked at. So those that are new since
// are looked at too, until there are none, which on a busy machine may be never.
bool Survivors::all_gone() {
  constexpr int most_looks = 10;
  std::set<os::ProcessId> seen;
  for (int look = 0; look < most_looks; ++look) {
    auto table = os::all_processes();
    std::erase_if(table, [&](const os::Process& process) { return !seen.insert(process.id).second; });
    if (table.empty()) break;
    if (!among(table).empty()) return false;
  }
  return std::ranges::all_of(mark_.cgroups,
                             [](const auto& group) { return os::cgroup_members(group).empty(); });
}

std::vector<os::Process> Survivors::among(const std::vector<os::Process>& table) {
  std::set<pid_t> in_cgroup;
  for (const auto& group : mark_.cgroups) {
    for (const pid_t pid : os::cgroup_members(group)) in_cgroup.insert(pid);
  }
  const auto is_marked = [&](const os::Process& process) {
    const pid_t pid = process.id.pid;
    return known_.contains(process.id) || in_cgroup.contains(pid) ||
           os::started_with_variable(pid, job_token_variable, token_) || os::holds_memory_file(pid, badge_);
  };

  // The session's number may have been reused too. It is still the job's if a marked process is in it.
  const auto in_session = [&](const os::Process& process) { return process.session == mark_.leader.pid; };
  const bool session_is_ours = mark_.leader.pid != 0 && std::ranges::any_of(table, [&](const auto& process) {
                                 return in_session(process) && is_marked(process);
                               });

  std::vector<pid_t> marked;
  for (const auto& process : table) {
    if (!(session_is_ours && in_session(process)) && !is_marked(process)) continue;
    known_.insert(process.id);
    marked.push_back(process.id.pid);
  }
  for (const auto& process : os::descendants(table, marked)) known_.insert(process.id);

  auto living = table;
  std::erase_if(living, [&](const auto& process) { return !known_.contains(process.id); });
  return living;
}

std::string badge_name(const JobRecord& job) {
  return "gpuq-job-" + job.token;
}

}  // namespace gpuq
