#include "os/host_load.h"

#include <sys/stat.h>
#include <utmpx.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <thread>

#include "os/file.h"
#include "os/kernel_text.h"
#include "os/process.h"

namespace gpuq::os {
namespace {

struct ActivityCounters {
  double ticks = 0;
  double idle_ticks = 0;
  double pages_swapped = 0;
  double disk_kibibytes = 0;
  std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();
};

ActivityCounters read_activity_counters() {
  auto ticks = leading_numbers(read_kernel_file("/proc/stat").erase(0, std::strlen("cpu")));
  ticks.resize(8);  // user, nice, system, idle, iowait, irq, softirq, steal
  const auto paging = read_kernel_file("/proc/vmstat");
  const auto count = [&](const char* label) { return static_cast<double>(labelled_number(paging, label)); };
  return {.ticks = std::accumulate(ticks.begin(), ticks.end(), 0.0),
          .idle_ticks = static_cast<double>(ticks[3]) + static_cast<double>(ticks[4]),
          .pages_swapped = count("pswpin") + count("pswpout"),
          .disk_kibibytes = count("pgpgin") + count("pgpgout")};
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
  std::time_t idle = labelled_number(read_kernel_file("/proc/uptime"));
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
  const auto averages = load_averages_in(read_kernel_file("/proc/loadavg"));
  load.one_minute = averages.one_minute;
  load.fifteen_minutes = averages.fifteen_minutes;
  load.runnable = std::max(averages.runnable - 1, 0);
  count_logins(load);

  std::error_code no_tmp;
  const auto tmp = std::filesystem::space("/tmp", no_tmp);
  if (!no_tmp) load.free_tmp = static_cast<std::int64_t>(tmp.available);
  const auto memory = read_kernel_file("/proc/meminfo");
  load.free_swap = labelled_bytes(memory, "SwapFree:");
  load.available_memory = labelled_bytes(memory, "MemAvailable:");
  return load;
}

std::int64_t total_swap() {
  return labelled_bytes(read_kernel_file("/proc/meminfo"), "SwapTotal:");
}

}  // namespace gpuq::os
