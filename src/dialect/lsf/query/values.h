#pragma once

// How LSF's commands write times, sizes and cells.

#include <string>
#include <string_view>

#include "job/units.h"

namespace gpuq::lsf::query {

std::string short_time(Time time);    // "Aug  5 09:05"
std::string event_time(Time time);    // "Mon Aug  5 09:05:41"
std::string numeric_time(Time time);  // "08/05-09:05:41"

// "90.0", as limits are shown.
std::string in_minutes(Seconds duration);

// "512 Mbytes" or "9.9 Gbytes" for what is used, "512 M" or "23 G" for a limit, "512M" or "56G" for a host.
std::string used_size(Bytes size);
std::string limit_size(Bytes size);
std::string host_size(Bytes size);

// Each gives printable text of at most `width` characters, or all of it if `width` is 0. What is cut from the
// front leaves a '*'.
std::string head_of(std::string_view text, std::size_t width);
std::string tail_of(std::string_view text, std::size_t width);

// A line of a long listing: broken after 79 characters, wherever that falls, and continued from column 22.
std::string folded(std::string_view printable_line);

// The two rows of load thresholds that end every long listing. gpuq has none.
inline constexpr std::string_view no_thresholds =
    "           r15s   r1m  r15m   ut      pg    io   ls    it    tmp    swp    mem\n"
    " loadSched   -     -     -     -       -     -    -     -     -      -      -\n"
    " loadStop    -     -     -     -       -     -    -     -     -      -      -\n";

inline constexpr std::string_view rule_between_entries =
    "------------------------------------------------------------------------------\n";

}  // namespace gpuq::lsf::query
