#pragma once

// How busy this computer is as a whole.

#include <chrono>
#include <cstdint>

namespace gpuq::os {

// Sizes are in bytes.
struct HostLoad {
  int runnable = 0;  // Threads just now, besides the one that asks.
  double one_minute = 0;
  double fifteen_minutes = 0;
  double busy_share = 0;  // Of all CPUs, from 0 to 1.
  double pages_swapped_per_second = 0;
  double disk_kibibytes_per_second = 0;
  int logins = 0;
  std::chrono::seconds terminals_idle{};  // Since a key was last pressed; with nobody logged in, since boot.
  std::int64_t free_tmp = 0;
  std::int64_t free_swap = 0;
  std::int64_t available_memory = 0;
};

// Takes as long as `window`, over which it measures the rates.
HostLoad measure_host_load(std::chrono::milliseconds window);

std::int64_t total_swap();

}  // namespace gpuq::os
