#pragma once

// What the files of /proc, /sys and control groups say, from their text. Nothing here fails: a sandbox may
// imitate them badly, and one that has gone reads as empty.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/process.h"
#include "os/signals.h"

namespace gpuq::os {

// The words of digits that the text begins with. One that is too large counts as the largest.
std::vector<std::int64_t> leading_numbers(std::string_view text);

// The same, as far as they can be pids. 0 is one in another pid namespace.
std::vector<pid_t> leading_pids(std::string_view text);

// The number on the line whose first word is `label`, or without a label the text's first. 0 for none.
std::int64_t labelled_number(std::string_view text, std::string_view label = "");

// For lines such as "MemAvailable:  1024 kB".
std::int64_t labelled_bytes(std::string_view text, std::string_view label);

std::int64_t bytes_of_pages(std::int64_t pages);
std::chrono::milliseconds time_of_ticks(std::int64_t ticks);

struct TaskStat {
  std::string name{};
  bool has_exited = false;
  Process process{};
  std::chrono::milliseconds cpu_time{};
  std::chrono::milliseconds children_cpu_time{};
};

// From a process's or a thread's `stat`. Nothing if that is cut short.
std::optional<TaskStat> task_stat_in(std::string_view stat, pid_t id);

// From /proc/PID/status.
Readiness readiness_in(std::string_view status, int signal);

// From /proc/PID/limits, by the resources' numbers, as far as it can be read.
std::vector<std::uint64_t> hard_limits_in(std::string_view table);

struct LoadAverages {
  double one_minute = 0;
  double fifteen_minutes = 0;
  int runnable = 0;
};

// From /proc/loadavg.
LoadAverages load_averages_in(std::string_view text);

}  // namespace gpuq::os
