// Whether a small system leaves room on its card for more runs.

#include <fmt/core.h>

#include <algorithm>

#include "report/figures.h"
#include "report/findings.h"
#include "syntax/amounts.h"

namespace gpuq::report {
namespace {

constexpr std::int64_t most_atoms_of_small_system = 100'000;
constexpr double most_load_with_room = 50;
// A shorter run may have spent much of its time in loading.
constexpr Seconds least_telling_run{300};

}  // namespace

void judge_room(const Report& report, const IdleRules& idle, Findings& findings) {
  // A fault that was found may be the reason for the low load.
  const bool is_healthy = std::ranges::all_of(
      findings.ranked(), [](const Finding& finding) { return finding.severity == Severity::Note; });
  if (report.cards.size() != 1 || report.runs.empty() || !is_healthy) return;
  const auto& load = report.cards.front().utilisation;
  const auto& run = report.runs.back().run;
  if (!run.first_seen || !run.last_seen) return;
  const auto length = *run.last_seen - *run.first_seen;
  const auto overlaps = [&](const RunReport& other) {
    return &other.run != &run && other.run.last_seen > run.first_seen;
  };
  const bool stands_for_job = length >= least_telling_run && report.verdict.elapsed <= length * 10 / 9 &&
                              std::ranges::none_of(report.runs, overlaps);
  const bool is_small = run.log.atoms && *run.log.atoms <= most_atoms_of_small_system;
  if (!stands_for_job || !is_small || run.log.gpus_used != 1 || run.log.minimisation) return;
  if (!load || *load < idle.below || *load > most_load_with_room) return;
  findings.add(tags::room_on_gpu,
               {fmt::format("One run of {} atoms kept GPU {} only {} busy, over {}.", *run.log.atoms,
                            report.cards.front().gpu, format_share(*load / 100), format_duration(length))},
               "If you need replicas, run several on the card with `gpuq farm --per-gpu 2`, "
               "and a core or more for each. `gpuq tune` measures how many pay.");
}

}  // namespace gpuq::report
