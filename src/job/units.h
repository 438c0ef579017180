#pragma once

#include <chrono>
#include <cstdint>

namespace gpuq {

enum class JobId : std::int64_t {};

// Lets fmt print an id as its number.
constexpr std::int64_t format_as(JobId id) {
  return static_cast<std::int64_t>(id);
}

using Bytes = std::int64_t;
inline constexpr Bytes mebibyte = Bytes{1} << 20;
inline constexpr Bytes gibibyte = Bytes{1} << 30;

using Seconds = std::chrono::seconds;
using Milliseconds = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Milliseconds>;

inline Time current_time() {
  return std::chrono::floor<Milliseconds>(std::chrono::system_clock::now());
}

}  // namespace gpuq
