#include "os/cgroup.h"

#include <fcntl.h>
#include <linux/sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "os/error.h"

namespace gpuq::os {
namespace {

// The group itself comes first, and each group before those below it.
std::vector<Path> cgroup_tree(const Path& group) {
  std::vector<Path> groups{group};
  std::error_code gone;
  std::filesystem::recursive_directory_iterator entry(group, gone);
  for (; entry != std::filesystem::recursive_directory_iterator(); entry.increment(gone)) {
    if (entry->is_directory(gone)) groups.push_back(*entry);
  }
  return groups;
}

}  // namespace

std::optional<Path> own_cgroup(std::string_view v1_controller) {
  const auto memberships = try_read_file("/proc/self/cgroup").value_or("");
  const auto label = fmt::format(":{}:/", v1_controller);
  const auto at = memberships.find(label);
  if (at == std::string::npos) return std::nullopt;
  const auto start = at + label.size();
  const auto below = memberships.substr(start, memberships.find('\n', start) - start);

  const Path mounts = "/sys/fs/cgroup";
  const bool beside_v1 = v1_controller.empty() && access((mounts / "cgroup.controllers").c_str(), F_OK) != 0;
  return mounts / (beside_v1 ? "unified" : v1_controller) / below;
}

bool write_cgroup_file(const Path& file, std::string_view value) {
  const Fd opened(open(file.c_str(), O_WRONLY | O_CLOEXEC));
  return opened && write(opened.get(), value.data(), value.size()) >= 0;
}

pid_t fork_into_cgroup(const Path& group) {
  // Moving a process takes a system-wide lock and several milliseconds. Being born there takes neither.
  const Fd folder(open(group.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  clone_args how{};
  how.flags = CLONE_INTO_CGROUP;
  how.exit_signal = SIGCHLD;
  how.cgroup = folder.get();
  if (const auto child = syscall(SYS_clone3, &how, sizeof how); child >= 0) return static_cast<pid_t>(child);

  const pid_t child = fork();  // Before Linux 5.7.
  if (child == 0) write_cgroup_file(group / "cgroup.procs", "0");
  return child;
}

std::vector<pid_t> cgroup_members(const Path& group) {
  std::vector<pid_t> members;
  for (const auto& folder : cgroup_tree(group)) {
    auto pids = try_read_file(folder / "cgroup.procs").value_or("");
    for (char* cursor = pids.data(); const auto pid = std::strtol(cursor, &cursor, 10);) {
      members.push_back(static_cast<pid_t>(pid));
    }
  }
  return members;
}

void remove_cgroup(const Path& group) {
  if (rmdir(group.c_str()) == 0) return;
  for (auto groups = cgroup_tree(group); !groups.empty(); groups.pop_back()) rmdir(groups.back().c_str());
}

}  // namespace gpuq::os
