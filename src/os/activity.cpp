#include "os/activity.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <map>
#include <set>

#include "os/affinity.h"
#include "os/error.h"
#include "os/file.h"
#include "os/kernel_text.h"

namespace gpuq::os {
namespace {

using std::chrono::milliseconds;

std::optional<ThreadReading> read_thread(pid_t id, const std::string& folder) {
  auto stat = task_stat_in(read_kernel_file(folder + "/stat"), id);
  if (!stat) return std::nullopt;
  ThreadReading thread{stat->process.id, std::move(stat->name), stat->cpu_time, {}, allowed_cpus(id)};
  // Nanoseconds run, nanoseconds waited and turns had. A kernel that does not count gives three zeros.
  const auto counts = leading_numbers(read_kernel_file(folder + "/schedstat"));
  if (counts.size() >= 3 && counts[2] > 0) thread.wait_time = milliseconds(counts[1] / 1'000'000);
  return thread;
}

std::map<pid_t, std::string> thread_folders(pid_t pid) {
  std::map<pid_t, std::string> folders;
  std::error_code gone;
  std::filesystem::directory_iterator entry(fmt::format("/proc/{}/task", pid), gone);
  for (; entry != std::filesystem::directory_iterator(); entry.increment(gone))
    folders.emplace(std::strtol(entry->path().filename().c_str(), nullptr, 10), entry->path());
  return folders;
}

// Where the kernel does not list each thread's children, the whole process table has to be read.
class ChildFinder {
 public:
  ChildFinder() {
    if (!kernel_lists_) table_ = all_processes();
  }

  void add_children(pid_t parent, const std::map<pid_t, std::string>& threads,
                    std::vector<pid_t>& found) const {
    for (const auto& process : table_) {
      if (process.parent == parent) found.push_back(process.id.pid);
    }
    if (!kernel_lists_) return;
    for (const auto& [id, folder] : threads) {
      for (const pid_t child : leading_pids(read_kernel_file(folder + "/children"))) found.push_back(child);
    }
  }

 private:
  bool kernel_lists_ = access("/proc/thread-self/children", R_OK) == 0;
  std::vector<Process> table_;
};

milliseconds time_since_boot() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return std::chrono::seconds(now.tv_sec) + milliseconds(now.tv_nsec / 1'000'000);
}

ProcessReading read_living(const TaskStat& stat, const std::map<pid_t, std::string>& threads) {
  const auto [pid, start_time] = stat.process.id;
  const auto pages = leading_numbers(read_process_file(pid, "statm"));
  ProcessReading reading{.process = stat.process,
                         .short_name = stat.name,
                         .age = time_since_boot() - time_of_ticks(static_cast<std::int64_t>(start_time)),
                         .cpu_time = stat.cpu_time};
  if (pages.size() >= 3)
    reading.shared_bytes = std::min(bytes_of_pages(pages[2]), stat.process.resident_bytes);
  for (const auto& [id, folder] : threads) {
    if (auto thread = read_thread(id, folder)) reading.threads.push_back(std::move(*thread));
  }
  return reading;
}

FamilyReading read_from(pid_t ancestor, bool with_ancestor) {
  const ChildFinder finder;
  FamilyReading family;
  // Parents come first, so that a child which is reaped meanwhile is never counted twice.
  std::vector<pid_t> pids{ancestor};
  std::set<pid_t> met;  // An orphan can be listed under two parents in turn.
  for (std::size_t at = 0; at < pids.size(); ++at) {
    const pid_t pid = pids[at];
    const auto stat = task_stat_in(read_process_file(pid, "stat"), pid);
    if (!stat || !met.insert(pid).second) continue;
    const auto threads = thread_folders(pid);
    finder.add_children(pid, threads, pids);
    family.cpu_time += stat->children_cpu_time;
    if (pid == ancestor && !with_ancestor) continue;
    family.cpu_time += stat->cpu_time;
    if (!stat->has_exited) family.living.push_back(read_living(*stat, threads));
  }
  return family;
}

}  // namespace

FamilyReading read_descendants(pid_t ancestor) {
  return read_from(ancestor, false);
}

FamilyReading read_family(pid_t ancestor) {
  return read_from(ancestor, true);
}

std::string program_name(pid_t pid) {
  constexpr std::size_t longest_name = 255;
  const auto command = read_kernel_file(fmt::format("/proc/{}/cmdline", pid), 0);
  return Path(command.substr(0, command.find('\0'))).filename().native().substr(0, longest_name);
}

}  // namespace gpuq::os
