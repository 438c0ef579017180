#include "supervisor/confinement.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <iterator>

#include "os/account.h"
#include "os/affinity.h"
#include "os/cgroup.h"
#include "os/cgroup_limits.h"
#include "syntax/amounts.h"
#include "syntax/terminal.h"

namespace gpuq {
namespace {

// Empty if that would be none or all: a described machine may have cores that this one lacks.
std::vector<int> cpus_to_bind(const JobRecord& job) {
  const auto existing = os::unbind();
  std::vector<int> cpus;
  std::ranges::set_intersection(job.allocation->allowed_cpus, existing, std::back_inserter(cpus));
  return cpus == existing ? std::vector<int>{} : cpus;
}

}  // namespace

// It delegates so that the destructor runs if it fails half way.
Confinement::Confinement(const Orders& orders, std::vector<std::string>& notices) : Confinement() {
  const os::AsRoot root;
  const auto& job = orders.job;
  const auto& sites = orders.fences.sites;
  const auto try_to_fence = [&](const std::string& site, std::string_view what, const auto& set_up) {
    try {
      if (!site.empty()) add_fence(job_cgroup(site, job), set_up);
    } catch (const Error& error) {
      notices.push_back(fmt::format("the job's {} could not be fenced: {}", what, error.what()));
      tell("gpuq", "warning", fmt::format("job {}: {}", label_of(job), notices.back()));
    }
  };

  if (!sites.gpus.empty()) {
    add_fence(job_cgroup(sites.gpus, job), [&](const Path& group) {
      os::close_cgroup_devices(group, nvidia_major, orders.fences.closed_minors);
    });
  }
  if (orders.bind) cpus_ = cpus_to_bind(job);
  if (!cpus_.empty()) {
    try_to_fence(sites.cores, "cores",
                 [&](const Path& group) { os::limit_cgroup_cpus(group, format_ranges(cpus_)); });
  }
  try_to_fence(sites.memory, "memory", [&](const Path& group) { memory_.emplace(group, job); });
  const auto members = job_cgroup(sites.members, job);
  if (!sites.members.empty() && os::make_cgroup(members)) groups_.push_back({members});
}

Confinement::~Confinement() {
  const os::AsRoot root;
  for (const auto& group : groups_) os::remove_cgroup(group.folder);
}

template <typename SetUp>
void Confinement::add_fence(const Path& folder, const SetUp& set_up) {
  const bool is_new = std::ranges::count(groups_, folder, &Group::folder) == 0;
  try {
    if (is_new && !os::make_cgroup(folder)) fail_errno("cannot make the cgroup {}", folder.native());
    set_up(folder);
  } catch (const Error& error) {
    if (is_new) os::remove_cgroup(folder);
    throw FenceError(error.what());
  }
  if (is_new) groups_.push_back({folder, true});
}

pid_t Confinement::fork_inside() const {
  const os::AsRoot root;
  const bool may_be_refused = std::ranges::any_of(groups_, &Group::is_fence);
  auto complaint = may_be_refused ? os::make_pipe() : os::Pipe{};
  const auto unified = std::ranges::find_if(groups_, os::is_unified_cgroup, &Group::folder);
  pid_t child = unified != groups_.end() ? os::fork_into_cgroup(unified->folder) : -1;
  const Group* born_in = child >= 0 ? &*unified : nullptr;
  if (child < 0) child = fork();
  if (child < 0) fail_errno("cannot start a process");
  if (child == 0) {
    try {
      enter(born_in);
      return 0;
    } catch (const Error& error) {
      if (may_be_refused) os::write_all(complaint.write.get(), error.what());
      _exit(1);
    }
  }
  if (!may_be_refused) return child;
  complaint.write.close();
  const auto cause = os::read_all(complaint.read.get());
  if (cause.empty()) return child;
  waitpid(child, nullptr, 0);
  throw FenceError("a job cannot enter its fence: " + cause);
}

void Confinement::enter(const Group* born_in) const {
  for (const auto& group : groups_) {
    try {
      if (&group != born_in) os::join_cgroup(group.folder);
    } catch (const Error&) {
      if (group.is_fence) throw;
    }
  }
  if (memory_) memory_->rank_for_killing();
  if (!cpus_.empty()) os::bind_to(cpus_);
}

std::vector<std::string> Confinement::cgroups() const {
  std::vector<std::string> folders(groups_.size());
  std::ranges::transform(groups_, folders.begin(), &Group::folder);
  return folders;
}

Path job_cgroup(const Path& site, const JobRecord& job) {
  return site / fmt::format("gpuq-job-{}-{}", job.id, job.token);
}

void mend_fences(const FenceSites& sites, const JobRecord& job) {
  const auto is_unset = [&](const std::string& site, const char* file, std::string_view at_first) {
    return !site.empty() && os::try_read_file(job_cgroup(site, job) / file) == at_first &&
           os::is_unified_cgroup(site);
  };
  if (const auto cpus = cpus_to_bind(job); !cpus.empty() && is_unset(sites.cores, "cpuset.cpus", "\n"))
    os::limit_cgroup_cpus(job_cgroup(sites.cores, job), format_ranges(cpus));
  if (is_unset(sites.memory, "memory.max", "max\n"))
    os::limit_cgroup_memory(job_cgroup(sites.memory, job), fenced_memory(job));
}

}  // namespace gpuq
