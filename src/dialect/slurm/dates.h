#pragma once

#include <optional>
#include <string_view>

#include "job/units.h"

namespace gpuq::slurm {

// Which way from now a time of day without a date, or a date without a year, is looked for.
enum class Towards { Future, Past };

// A local time as --begin and `sacct -S` take it; nothing if it has none of these forms:
//
//   now, now+90, now-2hours     16:00, 4:30pm, noon, midnight, elevenses, fika, teatime
//   today, tomorrow             2026-03-01, 03/01[/26], 03.01[.26], 0301[26]
//
// A date and a time of day may be joined by T, a hyphen or a blank.
std::optional<Time> read_date(std::string_view text, Time now, Towards towards);

}  // namespace gpuq::slurm
