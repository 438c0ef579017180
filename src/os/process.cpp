#include "os/process.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <map>

#include "os/error.h"
#include "os/file.h"
#include "os/kernel_text.h"
#include "os/newer_calls.h"

namespace gpuq::os {

std::string boot_id() {
  static const auto line = read_file("/proc/sys/kernel/random/boot_id");
  return line.substr(0, line.find('\n'));
}

std::string read_kernel_file(const std::string& path, std::size_t limit) {
  const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  try {
    return file ? read_all(file.get(), limit) : "";
  } catch (const Error&) {
    return "";  // Its process has just changed owner, or is not ours to read.
  }
}

std::string read_process_file(pid_t pid, std::string_view name) {
  return read_kernel_file(fmt::format("/proc/{}/{}", pid, name));
}

std::optional<Process> find_process(pid_t pid) {
  const auto stat = task_stat_in(read_process_file(pid, "stat"), pid);
  return stat && !stat->has_exited ? std::optional(stat->process) : std::nullopt;
}

bool is_alive(ProcessId id) {
  const auto process = find_process(id.pid);
  return process && process->id == id;
}

std::vector<Process> all_processes() {
  std::vector<Process> table;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto pid = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    if (const auto process = pid > 0 ? find_process(pid) : std::nullopt) table.push_back(*process);
  }
  return table;
}

std::vector<Process> descendants(const std::vector<Process>& table, std::vector<pid_t> ancestors) {
  std::multimap<pid_t, Process> by_parent;
  for (const auto& process : table) by_parent.emplace(process.parent, process);
  std::vector<Process> found;
  while (!ancestors.empty()) {
    const pid_t parent = ancestors.back();
    ancestors.pop_back();
    while (const auto child = by_parent.extract(parent)) {
      found.push_back(child.mapped());
      ancestors.push_back(child.mapped().id.pid);
    }
  }
  return found;
}

bool started_with_variable(pid_t pid, std::string_view name, std::string_view value) {
  const auto entry = fmt::format("{0}{1}={2}{0}", '\0', name, value);
  return ('\0' + read_process_file(pid, "environ")).find(entry) != std::string::npos;
}

bool holds_memory_file(pid_t pid, std::string_view name) {
  const auto target = fmt::format("/memfd:{} (deleted)", name);
  std::error_code gone;
  std::filesystem::directory_iterator link(fmt::format("/proc/{}/fd", pid), gone);
  for (; link != std::filesystem::directory_iterator(); link.increment(gone)) {
    if (std::filesystem::read_symlink(*link, gone) == target) return true;
  }
  return false;
}

std::int64_t proportional_bytes(pid_t pid) {
  const auto totals = read_process_file(pid, "smaps_rollup");
  return labelled_bytes(totals, "Pss:") - labelled_bytes(totals, "Pss_File:");
}

void send_signal(ProcessId id, int signal) {
  // The descriptor is taken before the check, so the check is about the process that gets the signal.
  const Fd pinned(static_cast<int>(syscall(SYS_pidfd_open, id.pid, 0)));
  if (!is_alive(id)) return;
  if (pinned) {
    syscall(SYS_pidfd_send_signal, pinned.get(), signal, nullptr, 0);
  } else {
    kill(id.pid, signal);  // Before Linux 5.3.
  }
}

}  // namespace gpuq::os
