#pragma once

// This header is heavy: include it from source files only.

#include "job/units.h"
#include "os/json.h"

namespace gpuq::cli {

// The answer to --json. Bytes that are not UTF-8 are shown as U+FFFD.
void print_json(const Json& value);

// What is not known is null, never empty.
Json text_or_null(const std::string& text);
Json seconds_or_null(std::optional<Milliseconds> duration);
Json timestamp_or_null(std::optional<Time> time);

}  // namespace gpuq::cli
