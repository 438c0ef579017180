#include "os/cgroup.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <iterator>
#include <sstream>
#include <string>

#include "os/error.h"
#include "os/kernel_text.h"
#include "os/newer_calls.h"

namespace gpuq::os {
namespace {

// What clone3 takes from Linux 5.7 on. Older headers lack it, and older kernels refuse it.
struct CloneIntoCgroup {
  std::uint64_t flags = std::uint64_t{1} << 33;
  std::uint64_t pidfd = 0, child_tid = 0, parent_tid = 0;
  std::uint64_t exit_signal = SIGCHLD;
  std::uint64_t stack = 0, stack_size = 0, tls = 0, set_tid = 0, set_tid_size = 0;
  std::uint64_t cgroup = 0;
};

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

std::vector<std::string> parts_between(char separator, std::string_view text) {
  std::vector<std::string> parts;
  std::istringstream stream{std::string(text)};
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(std::move(part));
  return parts;
}

bool has_part(char separator, std::string_view text, std::string_view part) {
  return std::ranges::count(parts_between(separator, text), part) > 0;
}

// A line is NUMBER:CONTROLLERS:PATH, where the unified hierarchy names no controller.
std::optional<Path> place_in_hierarchy(std::string_view v1_controller, std::string_view memberships) {
  for (const auto& line : parts_between('\n', memberships)) {
    const auto first = line.find(':') + 1;
    const auto second = line.find(':', first);
    if (second == std::string::npos) continue;
    const auto controllers = line.substr(first, second - first);
    if (v1_controller.empty() ? controllers.empty() : has_part(',', controllers, v1_controller))
      return line.substr(second + 1);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Path> own_cgroup(std::string_view v1_controller) {
  return find_cgroup(v1_controller, try_read_file("/proc/self/cgroup").value_or(""),
                     try_read_file("/proc/self/mountinfo").value_or(""));
}

std::optional<Path> find_cgroup(std::string_view v1_controller, std::string_view memberships,
                                std::string_view mounts) {
  const auto place = place_in_hierarchy(v1_controller, memberships);
  if (!place) return std::nullopt;
  for (const auto& line : parts_between('\n', mounts)) {
    // ID PARENT DEVICE ROOT FOLDER OPTIONS [TAG...] - TYPE SOURCE OPTIONS
    const auto words = parts_between(' ', line);
    if (words.size() < 10) continue;
    const auto& type = words[words.size() - 3];
    if (v1_controller.empty() ? type != "cgroup2"
                              : type != "cgroup" || !has_part(',', words.back(), v1_controller))
      continue;
    // A container may be shown only its own part of the hierarchy.
    const auto below = place->lexically_relative(words[3]);
    if (below == ".") return words[4];
    if (!below.empty() && *below.begin() != "..") return words[4] / below;
  }
  return std::nullopt;
}

bool is_unified_cgroup(const Path& group) {
  struct statfs about{};
  return statfs(group.c_str(), &about) == 0 && about.f_type == CGROUP2_SUPER_MAGIC;
}

bool make_cgroup(const Path& group) {
  return mkdir(group.c_str(), 0755) == 0 && chmod(group.c_str(), 0755) == 0;
}

bool cgroup_file_lists(const Path& file, std::string_view word) {
  const auto text = try_read_file(file).value_or("");
  return has_part(' ', text.substr(0, text.find('\n')), word);
}

bool write_cgroup_file(const Path& file, std::string_view value) {
  const Fd opened(open(file.c_str(), O_WRONLY | O_CLOEXEC));
  return opened && write(opened.get(), value.data(), value.size()) >= 0;
}

void set_cgroup_file(const Path& file, std::string_view value) {
  if (!write_cgroup_file(file, value)) fail_errno("cannot write '{}' to {}", value, file.native());
}

pid_t fork_into_cgroup(const Path& group) {
  // Moving a process takes a system-wide lock and several milliseconds. Being born there takes neither.
  const Fd folder(open(group.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  CloneIntoCgroup how{.cgroup = static_cast<std::uint64_t>(folder.get())};
  return static_cast<pid_t>(syscall(SYS_clone3, &how, sizeof how));
}

void join_cgroup(const Path& group) {
  // Version 1 can move one thread, which spares that lock.
  set_cgroup_file(group / (is_unified_cgroup(group) ? "cgroup.procs" : "tasks"), "0");
}

std::vector<pid_t> direct_cgroup_members(const Path& group) {
  return leading_pids(try_read_file(group / "cgroup.procs").value_or(""));
}

std::vector<pid_t> cgroup_members(const Path& group) {
  std::vector<pid_t> members;
  for (const auto& folder : cgroup_tree(group))
    std::ranges::copy(direct_cgroup_members(folder), std::back_inserter(members));
  std::erase(members, 0);  // Those in another pid namespace.
  return members;
}

void kill_cgroup(const Path& group) {
  if (write_cgroup_file(group / "cgroup.kill", "1") || !write_cgroup_file(group / "freezer.state", "FROZEN"))
    return;
  for (const pid_t pid : cgroup_members(group)) kill(pid, SIGKILL);
  write_cgroup_file(group / "freezer.state", "THAWED");  // A frozen process cannot even die.
}

void remove_cgroup(const Path& group) {
  if (rmdir(group.c_str()) == 0 || errno == ENOENT) return;
  for (auto groups = cgroup_tree(group); !groups.empty(); groups.pop_back()) rmdir(groups.back().c_str());
}

}  // namespace gpuq::os
