#include "daemon/log.h"

#include <fmt/core.h>

#include <cstdio>

#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::daemon {

void log(std::string_view text) {
  // Unlike fmt::print, this does not throw when the disk is full.
  std::fputs(fmt::format("{} {}\n", format_time(current_time()), printable(text)).c_str(), stderr);
}

}  // namespace gpuq::daemon
