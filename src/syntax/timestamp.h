#pragma once

#include <string>

#include "job/units.h"

namespace gpuq {

// For programs to read: ISO 8601 in UTC, "2026-03-01T13:05:09.250Z".
std::string format_timestamp(Time time);

}  // namespace gpuq
