#include "os/host_load.h"

#include <sys/stat.h>
#include <utmpx.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <numeric>
#include <sstream>
#include <thread>

#include "os/file.h"

namespace gpuq::os {
namespace {

std::istringstream proc_text(const char* path) {
  return std::istringstream(try_read_file(path).value_or(""));
}

// The first number on each line, by the word before it.
std::map<std::string, std::int64_t> proc_figures(const char* path) {
  std::map<std::string, std::int64_t> figures;
  auto text = proc_text(path);
  for (std::string name, rest; text >> name; std::getline(text, rest)) text >> figures[name];
  return figures;
}

struct ActivityCounters {
  double ticks = 0;
  double idle_ticks = 0;
  double pages_swapped = 0;
  double disk_kibibytes = 0;
  std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();
};

ActivityCounters read_activity_counters() {
  auto text = proc_text("/proc/stat");
  std::string name;
  std::array<double, 8> ticks{};  // user, nice, system, idle, iowait, irq, softirq, steal
  text >> name;
  for (auto& count : ticks) text >> count;
  auto paging = proc_figures("/proc/vmstat");
  return {.ticks = std::reduce(ticks.begin(), ticks.end()),
          .idle_ticks = ticks[3] + ticks[4],
          .pages_swapped = static_cast<double>(paging["pswpin"] + paging["pswpout"]),
          .disk_kibibytes = static_cast<double>(paging["pgpgin"] + paging["pgpgout"])};
}

void measure_rates(std::chrono::milliseconds window, HostLoad& load) {
  const auto before = read_activity_counters();
  std::this_thread::sleep_for(window);
  const auto after = read_activity_counters();
  const double seconds = std::chrono::duration<double>(after.time - before.time).count();
  if (const double ticks = after.ticks - before.ticks; ticks > 0)
    load.busy_share = std::clamp(1 - (after.idle_ticks - before.idle_ticks) / ticks, 0.0, 1.0);
  load.pages_swapped_per_second = (after.pages_swapped - before.pages_swapped) / seconds;
  load.disk_kibibytes_per_second = (after.disk_kibibytes - before.disk_kibibytes) / seconds;
}

void count_logins(HostLoad& load) {
  std::time_t idle = 0;
  proc_text("/proc/uptime") >> idle;
  setutxent();
  while (const auto* entry = getutxent()) {
    if (entry->ut_type != USER_PROCESS) continue;
    ++load.logins;
    const auto terminal =
        "/dev/" + std::string(entry->ut_line, strnlen(entry->ut_line, sizeof entry->ut_line));
    if (struct stat facts{}; stat(terminal.c_str(), &facts) == 0)
      idle = std::min(idle, std::max<std::time_t>(std::time(nullptr) - facts.st_atime, 0));
  }
  endutxent();
  load.terminals_idle = std::chrono::seconds(idle);
}

}  // namespace

HostLoad measure_host_load(std::chrono::milliseconds window) {
  HostLoad load;
  measure_rates(window, load);
  double five_minutes = 0;
  proc_text("/proc/loadavg") >> load.one_minute >> five_minutes >> load.fifteen_minutes >> load.runnable;
  load.runnable = std::max(load.runnable - 1, 0);
  count_logins(load);

  std::error_code no_tmp;
  const auto tmp = std::filesystem::space("/tmp", no_tmp);
  if (!no_tmp) load.free_tmp = static_cast<std::int64_t>(tmp.available);
  auto kibibytes = proc_figures("/proc/meminfo");
  load.free_swap = kibibytes["SwapFree:"] * 1024;
  load.available_memory = kibibytes["MemAvailable:"] * 1024;
  return load;
}

std::int64_t total_swap() {
  return proc_figures("/proc/meminfo")["SwapTotal:"] * 1024;
}

}  // namespace gpuq::os
