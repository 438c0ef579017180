#pragma once

#include <chrono>
#include <ctime>

#include "os/error.h"

namespace gpuq::os {

inline std::tm local_time(std::chrono::sys_time<std::chrono::milliseconds> time) {
  // Not to_time_t, which goes by way of nanoseconds, and so overflows after the year 2262.
  const std::time_t seconds = duration_cast<std::chrono::seconds>(time.time_since_epoch()).count();
  std::tm fields{};
  if (localtime_r(&seconds, &fields) == nullptr) fail("a time is out of range");
  return fields;
}

// Whether summer time applies is worked out here.
inline std::chrono::sys_seconds from_local_time(std::tm fields) {
  fields.tm_isdst = -1;
  return std::chrono::sys_seconds(std::chrono::seconds(std::mktime(&fields)));
}

}  // namespace gpuq::os
