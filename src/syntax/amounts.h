#pragma once

// Numbers, sizes, durations and lists as gpuq's own options and files write them. Each `parse_` fails
// with a message that shows the right form.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "job/units.h"

namespace gpuq {

// Nothing unless all of `text` is one decimal integer.
std::optional<std::int64_t> to_integer(std::string_view text);

inline constexpr int max_count = 1'000'000;
int parse_count(std::string_view text, int least);

// Nothing unless the text is a number from 1 to `max_count`.
std::optional<int> to_count(std::string_view text);

JobId parse_job_id(std::string_view text);

// "512M", "1.5G", "16GB", "2TiB", in powers of 1024. The unit is required.
Bytes parse_size(std::string_view text);
std::string format_size(Bytes size);

// "90s", "30m", "1h30m", "14d", "1.5h", "2:00:00" or "0". Bare numbers and "2:00" are refused, because
// Slurm and LSF read them differently.
Seconds parse_duration(std::string_view text);
std::string format_duration(Milliseconds duration);

// "0-3,8,10-11", as Linux writes CPU lists. Both sides are ascending and without repeats.
std::vector<int> parse_ranges(std::string_view text);
std::string format_ranges(const std::vector<int>& numbers);

// Local time: "2026-03-01 14:05:09".
std::string format_time(Time time);

}  // namespace gpuq
