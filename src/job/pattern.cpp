#include "job/pattern.h"

#include <fmt/format.h>

#include "os/error.h"

namespace gpuq {

std::string expand(std::string_view pattern, const PatternValues& values) {
  const auto& given = values.allocation;
  try {
    return fmt::format(fmt::runtime(pattern), fmt::arg("id", format_as(values.id)),
                       fmt::arg("name", values.name), fmt::arg("host", values.host),
                       fmt::arg("cpus", given.cpus.size()),
                       fmt::arg("gpus", fmt::to_string(fmt::join(given.gpus, ","))),
                       fmt::arg("gpu_count", given.gpus.size()));
  } catch (const fmt::format_error& error) {
    fail("bad pattern '{}': {}", pattern, error.what());
  }
}

std::string literal_pattern(std::string_view text) {
  std::string pattern;
  for (const char letter : text) pattern.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  return pattern;
}

}  // namespace gpuq
