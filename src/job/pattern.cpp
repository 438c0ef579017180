#include "job/pattern.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "os/error.h"

namespace gpuq {

std::string expand(std::string_view pattern, const JobRecord& job) {
  if (pattern.find_first_of("{}") == std::string_view::npos) return std::string(pattern);
  const auto given = job.allocation.value_or(Allocation{});
  const auto unless_zero = [](std::size_t count) { return count > 0 ? fmt::to_string(count) : ""; };
  const auto now = pattern.find("{now}") == std::string_view::npos
                       ? ""
                       : fmt::format("{:%FT%T}", fmt::localtime(std::time(nullptr)));
  try {
    return fmt::format(fmt::runtime(pattern), fmt::arg("id", format_as(job.id)),
                       fmt::arg("name", job.spec.name), fmt::arg("host", job.host),
                       fmt::arg("queue", job.spec.queue), fmt::arg("array_id", format_as(ref_of(job).id)),
                       fmt::arg("task", job.array ? job.array->tasks.front() : 0),
                       fmt::arg("cpus", given.cpus.size()),
                       fmt::arg("gpus", fmt::to_string(fmt::join(given.gpus, ","))),
                       fmt::arg("gpu_count", unless_zero(given.gpus.size())),
                       fmt::arg("reruns", unless_zero(job.earlier_runs.size())), fmt::arg("now", now));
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
