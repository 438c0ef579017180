#include "job/md_run.h"

#include <algorithm>
#include <cmath>

#include "os/json.h"

namespace gpuq::md {
namespace {

// One step a second, of a picosecond each, in ns/day.
constexpr double unit_speed = 86.4;

std::optional<double> present_pace(const Run& run) {
  const auto& log = run.log;
  if (run.steps_per_second) return run.steps_per_second;
  if (log.steps_per_second) return log.steps_per_second;
  if (log.ns_per_day && log.time_step > 0.0) return *log.ns_per_day / *log.time_step / unit_speed;
  return std::nullopt;
}

}  // namespace

std::optional<double> ns_per_day(const Run& run) {
  const auto& log = run.log;
  const bool broke_off = log.ending == Ending::Incomplete || log.ending == Ending::Failed;
  if (log.ns_per_day && !(broke_off && log.later_stage)) return log.ns_per_day;
  const auto pace = present_pace(run);
  if (!pace || !log.time_step || log.minimisation) return log.ns_per_day;
  return *pace * *log.time_step * unit_speed;
}

std::optional<double> progress(const Run& run) {
  const auto& log = run.log;
  if (log.ending == Ending::Finished) return 1.0;
  if (log.minimisation || !log.step || log.last_step <= log.first_step) return std::nullopt;
  const auto done = static_cast<double>(*log.step - log.first_step);
  return std::clamp(done / static_cast<double>(*log.last_step - log.first_step), 0.0, 1.0);
}

std::optional<Milliseconds> time_left(const Run& run) {
  constexpr double a_century = 3.2e9;
  const auto& log = run.log;
  const auto pace = present_pace(run);
  if (log.ending == Ending::Finished || !progress(run) || pace <= 0.0) return std::nullopt;
  const double seconds = static_cast<double>(*log.last_step - *log.step) / *pace;
  return Milliseconds(std::llround(std::clamp(seconds, 0.0, a_century) * 1000));
}

std::optional<double> simulated_ns(const Run& run) {
  const auto& log = run.log;
  if (log.minimisation || !log.time_step || log.step < log.resumed_step) return std::nullopt;
  return static_cast<double>(*log.step - log.resumed_step) * *log.time_step / 1000;
}

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds them by their arguments' namespace.
GPUQ_JSON_MEMBERS(Quote, file, line, text)
GPUQ_JSON_MEMBERS(Symptom, tag, cause, fix, quote)
GPUQ_JSON_MEMBERS(RunLog, engine, version, file, command, folder, gpus_seen, gpus_used, devices, gpus_quote,
                  gpu_model, p2p, ranks, threads, atoms, minimisation, replica, first_step, resumed_step,
                  step, last_step, time_step, ns_per_day, later_stage, steps_per_second, wall_seconds, ending,
                  ending_quote, symptoms)
// NOLINTEND(misc-use-internal-linkage)
GPUQ_JSON_MEMBERS(Run, log, running, first_seen, last_seen, processes, visible_devices, steps_per_second,
                  step_reached)

}  // namespace gpuq::md
