#include "supervisor/confinement.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "os/affinity.h"
#include "os/cgroup.h"
#include "syntax/amounts.h"

namespace gpuq {
namespace {

std::optional<Path> make_job_cgroup(const std::optional<Path>& parent, const JobRecord& job) {
  if (!parent) return std::nullopt;
  auto group = *parent / fmt::format("gpuq-job-{}-{}", job.id, job.token);
  if (mkdir(group.c_str(), 0755) != 0) return std::nullopt;
  return group;
}

}  // namespace

Confinement::Confinement(const Orders& orders) : unified_(make_job_cgroup(os::own_cgroup(), orders.job)) {
  // A described machine may have cores that this one lacks.
  const auto existing = os::unbind();
  if (orders.bind)
    std::ranges::set_intersection(orders.job.allocation->allowed_cpus, existing, std::back_inserter(cpus_));
  if (cpus_.empty() || cpus_ == existing) return;

  const auto list = format_ranges(cpus_);
  if (unified_ && os::write_cgroup_file(*unified_ / "cpuset.cpus", list)) return;
  v1_cpuset_ = make_job_cgroup(os::own_cgroup("cpuset"), orders.job);
  if (!v1_cpuset_) return;
  os::write_cgroup_file(*v1_cpuset_ / "cpuset.cpus", list);
  os::write_cgroup_file(*v1_cpuset_ / "cpuset.mems",
                        os::try_read_file(*v1_cpuset_ / "../cpuset.mems").value_or(""));
}

Confinement::~Confinement() {
  for (const auto& group : cgroups()) os::remove_cgroup(group);
}

pid_t Confinement::fork_inside() const {
  const pid_t child = unified_ ? os::fork_into_cgroup(*unified_) : fork();
  if (child < 0) fail_errno("cannot start a process");
  if (child == 0 && v1_cpuset_) os::write_cgroup_file(*v1_cpuset_ / "tasks", "0");
  if (child == 0 && !cpus_.empty()) os::bind_to(cpus_);
  return child;
}

std::vector<std::string> Confinement::cgroups() const {
  std::vector<std::string> groups;
  for (const auto& group : {unified_, v1_cpuset_}) {
    if (group) groups.push_back(*group);
  }
  return groups;
}

}  // namespace gpuq
