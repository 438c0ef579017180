#pragma once

#include <string_view>

namespace gpuq::daemon {

// For what an administrator would want to know afterwards. A job's ordinary life is in the store instead, so
// the log stays small.
void log(std::string_view text);

}  // namespace gpuq::daemon
