#pragma once

#include <fmt/format.h>

#include "job/record.h"

namespace gpuq::test {

// 2026-03-01 00:00 UTC.
inline constexpr Time midnight{Seconds(1'772'323'200)};

inline Time at_hour(double hours) {
  return midnight + Milliseconds(static_cast<std::int64_t>(hours * 3'600'000));
}

// On two CPUs of the demo machine. Without an end, it is still running.
inline JobRecord past_job(int id, const std::string& user, const std::vector<int>& gpus, double from_hour,
                          std::optional<double> to_hour) {
  JobRecord job{.id = JobId{id}, .user = user, .state = JobState::Running, .submitted = at_hour(from_hour)};
  job.spec.name = fmt::format("run{}", id);
  job.started = job.submitted;
  job.allocation = {.gpus = gpus, .cpus = {0, 1}, .allowed_cpus = {0, 1}};
  for (const int gpu : gpus) job.allocation->gpu_uuids.push_back(fmt::format("SIM-{}", gpu));
  if (to_hour) {
    job.state = JobState::Completed;
    job.outcome = {.state = job.state, .ended = at_hour(*to_hour), .exit_code = 0};
  }
  return job;
}

}  // namespace gpuq::test
