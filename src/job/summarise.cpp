#include "job/summarise.h"

#include <algorithm>
#include <tuple>

namespace gpuq {
namespace {

using LatestRuns = std::vector<const md::Run*>;

bool ran_at_start_of(const md::Run& run, const md::Run& later) {
  if (!run.first_seen || !later.first_seen) return run.log.replica && later.log.replica;
  return run.first_seen == later.first_seen || run.last_seen > later.first_seen;
}

// That run, and those that went on when it began.
LatestRuns runs_beside(const md::Run& later, const std::vector<md::Run>& runs) {
  LatestRuns beside;
  for (const auto& run : runs) {
    if (&run == &later ||
        ((&run < &later || run.first_seen == later.first_seen) && ran_at_start_of(run, later)))
      beside.push_back(&run);
  }
  return beside;
}

bool are_finished_replicas(const md::Run& one, const md::Run& other) {
  const auto task = [](const md::RunLog& log) { return std::tie(log.engine, log.last_step, log.ending); };
  return one.log.ending == md::Ending::Finished && task(one.log) == task(other.log);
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
  LatestRuns latest;
  for (const auto& run : runs) {
    if (run.running) latest.push_back(&run);
  }
  if (!latest.empty() || runs.empty()) return latest;
  // A closing minimisation or rerun is not what the job was for.
  const auto telling = std::ranges::find_if(runs.rbegin(), runs.rend(), [](const md::Run& run) {
    return run.log.ending != md::Ending::Finished || md::ns_per_day(run);
  });
  const auto& last = telling == runs.rend() ? runs.back() : *telling;
  latest = runs_beside(last, runs);
  // The last replicas of a farm have cards to spare, so its speed is that of its fullest round.
  for (auto run = telling; run != runs.rend() && are_finished_replicas(*run, last); ++run) {
    if (auto round = runs_beside(*run, runs); round.size() > latest.size()) latest = std::move(round);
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
