#pragma once

#include <ctime>

#include "os/error.h"

namespace gpuq::os {

inline std::tm local_time(std::time_t time) {
  std::tm fields{};
  if (localtime_r(&time, &fields) == nullptr) fail("a time is out of range");
  return fields;
}

}  // namespace gpuq::os
