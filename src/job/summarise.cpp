#include "job/summarise.h"

#include <algorithm>

namespace gpuq {
namespace {

using LatestRuns = std::vector<const md::Run*>;

bool ran_at_start_of(const md::Run& run, const md::Run& later) {
  if (!run.first_seen || !later.first_seen) return run.log.replica && later.log.replica;
  return run.first_seen == later.first_seen || run.last_seen > later.first_seen;
}

std::optional<double> sum_over_runs(const LatestRuns& runs, std::optional<double> (*figure)(const md::Run&)) {
  std::optional<double> sum;
  for (const auto* run : runs) {
    const auto value = figure(*run);
    if (!value) return std::nullopt;
    sum = sum.value_or(0) + *value;
  }
  return sum;
}

std::optional<Time> finish_of_slowest(const LatestRuns& runs, Time now) {
  std::optional<Time> finish;
  for (const auto* run : runs) {
    const auto left = md::time_left(*run);
    if (!run->running || !left) return std::nullopt;
    finish = std::max(finish.value_or(now), run->step_reached.value_or(now) + *left);
  }
  return finish;
}

}  // namespace

std::vector<const md::Run*> latest_runs(const std::vector<md::Run>& runs) {
  const bool any_goes_on = std::ranges::any_of(runs, &md::Run::running);
  LatestRuns latest;
  for (const auto& run : runs) {
    if (any_goes_on ? run.running : &run == &runs.back() || ran_at_start_of(run, runs.back()))
      latest.push_back(&run);
  }
  return latest;
}

void summarise_runs(const std::vector<md::Run>& runs, JobSummary& summary) {
  const auto latest = latest_runs(runs);
  summary.engine = latest.empty() ? "" : latest.back()->log.engine;
  summary.ns_per_day = sum_over_runs(latest, md::ns_per_day);
  summary.progress = sum_over_runs(latest, md::progress);
  if (summary.progress) *summary.progress /= static_cast<double>(latest.size());
  summary.expected_finish = finish_of_slowest(latest, summary.sampled);
  summary.simulated_ns.reset();
  for (const auto& run : runs) {
    if (const auto added = md::simulated_ns(run))
      summary.simulated_ns = summary.simulated_ns.value_or(0) + *added;
  }
}

}  // namespace gpuq
