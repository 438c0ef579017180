#include "replay/workload.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>
#include <vector>

#include "os/error.h"
#include "schedule/pool.h"

namespace gpuq::replay {
namespace {

constexpr double longest_span = 1e12;  // Seconds. Much more would overflow the clock.

bool clamp_to(const Machine& machine, TracedJob& job) {
  const auto asked = job;
  job.gpus = std::min(job.gpus, static_cast<int>(machine.gpus.size()));
  job.cpus = std::min(job.cpus, count_cpus(machine));
  job.memory = std::min(job.memory, machine.memory);
  return job != asked;
}

double span_for(double load, const Trace& jobs, const Machine& machine) {
  double gpu_seconds = 0;
  for (const auto& job : jobs) gpu_seconds += job.gpus * static_cast<double>(job.duration.count());
  if (gpu_seconds == 0) fail("--load is a share of GPU time, but no job uses a GPU on this machine");
  const double span = gpu_seconds / load / static_cast<double>(machine.gpus.size());
  if (span > longest_span) fail("at that load the trace would last for over 30,000 years");
  return span;
}

// A Poisson process, given how many arrive in all.
void arrive_steadily(Trace& jobs, double span, unsigned seed) {
  std::mt19937 random(seed);
  std::ranges::shuffle(jobs, random);
  std::uniform_real_distribution<double> moment(0, span);
  for (auto& job : jobs) job.submitted = Seconds(std::llround(moment(random)));
  std::ranges::sort(jobs, {}, &TracedJob::submitted);
}

}  // namespace

Workload shape(Trace trace, const Shaping& shaping, const Machine& machine, unsigned seed) {
  Workload workload{std::move(trace)};
  auto& jobs = workload.jobs;
  const auto first = jobs.front().submitted;
  const auto traced_span = static_cast<double>((jobs.back().submitted - first).count());
  for (auto& job : jobs) {
    if (clamp_to(machine, job)) ++workload.clamped;
    job.duration = std::min(job.duration, shaping.cut.value_or(job.duration));
  }
  const double span = shaping.load ? span_for(*shaping.load, jobs, machine) : traced_span;
  if (traced_span > 0) {
    workload.stretch = span / traced_span;
  } else if (shaping.load && !shaping.is_steady) {
    fail("all jobs arrive at once, so --load needs --steady");
  }
  for (auto& job : jobs)
    job.submitted =
        Seconds(std::llround(static_cast<double>((job.submitted - first).count()) * workload.stretch));
  if (shaping.is_steady) arrive_steadily(jobs, span, seed);
  return workload;
}

}  // namespace gpuq::replay
