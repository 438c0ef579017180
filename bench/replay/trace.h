#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "job/units.h"

namespace gpuq::replay {

inline constexpr std::size_t max_trace_size = 64 * mebibyte;

struct TracedJob {
  Seconds submitted{};
  Seconds duration{};
  int gpus = 0;
  int cpus = 0;      // 0 if the trace does not say.
  Bytes memory = 0;  // Likewise.

  bool operator==(const TracedJob&) const = default;
};

// In the order of arrival.
using Trace = std::vector<TracedJob>;

// Reads CSV with the columns submit_s, duration_s and gpus, and perhaps cpus and mem_mb, in any order. Others
// are passed over. A failure names `source` and the line.
Trace parse_trace(std::string_view text, std::string_view source);

}  // namespace gpuq::replay
