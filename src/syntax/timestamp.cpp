#include "syntax/timestamp.h"

#include <fmt/chrono.h>

namespace gpuq {

std::string format_timestamp(Time time) {
  const auto milliseconds = time.time_since_epoch().count();
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(milliseconds / 1000), milliseconds % 1000);
}

}  // namespace gpuq
