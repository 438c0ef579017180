#include "job/pattern.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "job/segments.h"
#include "os/error.h"
#include "os/local_time.h"

namespace gpuq {

namespace {

std::string as_ctime(Time time) {
  return fmt::format("{:%a %b %e %T %Y}", os::local_time(time));
}

// fmt 12 makes room only for those named arguments that are rvalues, and writes past it for any other.
template <typename... Gaps>
std::string fill(std::string_view pattern, const JobRecord& job, Gaps&&... more) {
  const auto given = job.allocation.value_or(Allocation{});
  const auto& seen_gpus = given.fenced_numbers.empty() ? given.gpus : given.fenced_numbers;
  const auto unless_zero = [](std::size_t count) { return count > 0 ? fmt::to_string(count) : ""; };
  const auto now = pattern.find("{now}") == std::string_view::npos
                       ? ""
                       : fmt::format("{:%FT%T}", os::local_time(current_time()));
  try {
    return fmt::format(fmt::runtime(pattern), fmt::arg("id", format_as(job.id)),
                       fmt::arg("name", job.spec.name), fmt::arg("host", job.host),
                       fmt::arg("queue", job.spec.queue), fmt::arg("array_id", format_as(ref_of(job).id)),
                       fmt::arg("task", job.array ? job.array->tasks.front() : 0),
                       fmt::arg("cpus", given.cpus.size()), fmt::arg("folder", job.spec.folder),
                       fmt::arg("gpus", fmt::to_string(fmt::join(given.gpus, ","))),
                       fmt::arg("seen_gpus", fmt::to_string(fmt::join(seen_gpus, ","))),
                       fmt::arg("gpu_count", unless_zero(given.gpus.size())),
                       fmt::arg("reruns", unless_zero(times_requeued(job))), fmt::arg("now", now),
                       std::forward<Gaps>(more)...);
  } catch (const fmt::format_error& error) {
    fail("bad pattern '{}': {}", pattern, error.what());
  }
}

}  // namespace

std::string expand(std::string_view pattern, const JobRecord& job, const RunFacts& run) {
  if (pattern.find_first_of("{}") == std::string_view::npos) return std::string(pattern);
  return fill(pattern, job, fmt::arg("attempt", run.attempt), fmt::arg("pid", run.pid));
}

std::string expand(const ClosingReport& report, const JobRecord& job) {
  const auto& outcome = job.outcome.value();
  std::string pattern;
  for (const auto& [text, states] : report.passages) {
    if (states.empty() || std::ranges::count(states, name_of(outcome.state)) > 0) pattern += text;
  }
  const auto cpu_time = std::chrono::duration<double>(outcome.cpu_time.value_or(Milliseconds(0)));
  const auto peak_memory =
      std::max(outcome.peak_memory, job.summary ? job.summary->peak_memory : std::nullopt);
  return fill(pattern, job, fmt::arg("submitted", as_ctime(job.submitted)),
              fmt::arg("started", as_ctime(job.started.value_or(outcome.ended))),
              fmt::arg("ended", as_ctime(outcome.ended)), fmt::arg("exit_status", exit_status(outcome)),
              fmt::arg("run_seconds", time_run(job, outcome.ended) / Seconds(1)),
              fmt::arg("cpu_seconds", cpu_time.count()),
              fmt::arg("seconds_since_submission",
                       std::max(outcome.ended - job.submitted, Milliseconds(0)) / Seconds(1)),
              fmt::arg("peak_mebibytes", peak_memory.value_or(0) / mebibyte));
}

std::string literal_pattern(std::string_view text) {
  std::string pattern;
  for (const char letter : text) pattern.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  return pattern;
}

}  // namespace gpuq
