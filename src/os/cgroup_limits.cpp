#include "os/cgroup_limits.h"

#include <algorithm>
#include <string>

#include "os/cgroup.h"
#include "os/device_filter.h"
#include "os/error.h"
#include "os/kernel_text.h"

namespace gpuq::os {
namespace {

std::int64_t cgroup_number(const Path& file, std::string_view key = "") {
  try {
    return labelled_number(read_file(file), key);
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace

void limit_cgroup_cpus(const Path& group, std::string_view cpus) {
  set_cgroup_file(group / "cpuset.cpus", cpus);
  // Version 1 lets nobody in until the group has memory nodes too.
  if (!is_unified_cgroup(group))
    set_cgroup_file(group / "cpuset.mems", read_file(group.parent_path() / "cpuset.mems"));
}

// A kernel that does not count swap lacks the files for it.
void limit_cgroup_memory(const Path& group, std::int64_t bytes) {
  const auto limit = std::to_string(bytes);
  if (is_unified_cgroup(group)) {
    set_cgroup_file(group / "memory.max", limit);
    write_cgroup_file(group / "memory.swap.max", "0");
    return;
  }
  set_cgroup_file(group / "memory.limit_in_bytes", limit);
  if (!write_cgroup_file(group / "memory.memsw.limit_in_bytes", limit))
    write_cgroup_file(group / "memory.swappiness", "0");
  // A group may inherit the order to hang at its limit instead.
  if (cgroup_number(group / "memory.oom_control", "oom_kill_disable") != 0)
    set_cgroup_file(group / "memory.oom_control", "0");
}

MemoryKills cgroup_memory_kills(const Path& group) {
  if (is_unified_cgroup(group)) {
    return {cgroup_number(group / "memory.events", "oom_kill"),
            cgroup_number(group / "memory.events", "oom") > 0};
  }
  // Version 1 does not say who ran short, and some kernels leave its count of refusals at zero.
  const auto limit = cgroup_number(group / "memory.limit_in_bytes");
  const auto peak = std::max(cgroup_number(group / "memory.max_usage_in_bytes"),
                             cgroup_number(group / "memory.memsw.max_usage_in_bytes"));
  return {cgroup_number(group / "memory.oom_control", "oom_kill"), peak > limit - limit / 100};
}

void close_cgroup_devices(const Path& group, int major, const std::vector<int>& minors) {
  if (is_unified_cgroup(group)) return attach_device_filter(group, major, minors);
  // Under a list of what is allowed, a denial that is not word for word on it is accepted and does nothing.
  if (!read_file(group / "devices.list").starts_with("a "))
    fail("{} allows only a list of devices, from which no card can be taken", group.parent_path().native());
  for (const int minor : minors)
    set_cgroup_file(group / "devices.deny", fmt::format("c {}:{} rwm", major, minor));
}

}  // namespace gpuq::os
