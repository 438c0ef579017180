#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace gpuq {

enum class JobId : std::int64_t {};

// Lets fmt print an id as its number.
constexpr std::int64_t format_as(JobId id) {
  return static_cast<std::int64_t>(id);
}

using Bytes = std::int64_t;
inline constexpr Bytes mebibyte = Bytes{1} << 20;
inline constexpr Bytes gibibyte = Bytes{1} << 30;

// The largest part when `total` is spread evenly.
template <std::integral Whole>
constexpr Whole divide_up(Whole total, std::type_identity_t<Whole> parts) {
  return (total + parts - 1) / parts;
}

template <std::integral Whole>
constexpr Whole round_up(Whole amount, std::type_identity_t<Whole> step) {
  return divide_up(amount, step) * step;
}

using Seconds = std::chrono::seconds;
using Milliseconds = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Milliseconds>;

inline Time current_time() {
  return std::chrono::floor<Milliseconds>(std::chrono::system_clock::now());
}

}  // namespace gpuq
