#include "report/usage/stint.h"

#include <utility>

#include "syntax/card_share.h"

namespace gpuq::report {
namespace {

constexpr double seconds_in_hour = 3600;

// `share` is how much of the run those hours are.
Tally readings_from_summary(const CardSummary& card, double hours, double share) {
  Tally tally;
  if (card.utilisation) tally += {.sampled_hours = hours, .busy_hours = hours * *card.utilisation / 100};
  if (card.energy) tally += {.metered_hours = hours, .energy = *card.energy * share};
  return tally;
}

Tally readings_from_samples(const JobHistory& history, std::size_t card, Period period) {
  Tally tally;
  Time began = history.started;
  for (const auto& sample : history.samples) {
    const double hours = overlap({std::exchange(began, sample.ended), sample.ended}, period).hours();
    if (hours == 0 || card >= sample.cards.size()) continue;
    const auto& power = sample.cards[card].power;
    const CardSummary mean{.utilisation = sample.cards[card].utilisation,
                           .energy = power ? std::optional(*power * hours * seconds_in_hour) : std::nullopt};
    tally += readings_from_summary(mean, hours, 1);
  }
  return tally;
}

std::optional<Stint> stint_of(const JobRecord& job, const EarlierRun& run, Period period,
                              const HistoryOf& history_of) {
  const Period whole{run.started, std::max(run.outcome.ended, run.started)};
  const auto inside = overlap(whole, period);
  const bool is_cut = inside != whole;
  if (is_cut && inside.from >= inside.to) return std::nullopt;

  const auto& given = run.allocation;
  const auto summary = run.summary.value_or(JobSummary{});
  const auto history =
      is_cut && run.summary && !given.gpus.empty() ? history_of(job.id, run.token) : std::nullopt;
  const double hours = inside.hours();
  const double share = is_cut ? hours / whole.hours() : 1;
  const auto share_of_job = [&](double parts) {
    Tally tally{.runs = 1, .cpu_hours = hours * static_cast<double>(given.cpus.size()) / parts};
    if (summary.simulated_ns) tally.simulated_ns = *summary.simulated_ns * share / parts;
    return tally;
  };

  Stint stint{label_of(job), job.spec.name, job.user, run.outcome.state, inside, share_of_job(1)};
  for (std::size_t at = 0; at < given.gpus.size(); ++at) {
    Tally card{.gpu_hours = hours};
    if (history) {
      card += readings_from_samples(*history, at, inside);
    } else if (at < summary.cards.size()) {
      card += readings_from_summary(summary.cards[at], hours, share);
    }
    // Its energy was scaled when it was sampled.
    for (auto* held : {&card.gpu_hours, &card.metered_hours})
      *held *= share_as_ratio(given.card_parts).value_or(1);
    stint.tally += card;
    card += share_of_job(static_cast<double>(given.gpus.size()));
    stint.cards.push_back({given.gpus[at], given.gpu_uuids.at(at), card});
  }
  return stint;
}

}  // namespace

std::vector<Stint> stints_of(const JobRecord& job, Period period, Time now, const HistoryOf& history_of) {
  auto runs = job.earlier_runs;
  if (job.started && job.allocation) {
    const auto outcome = job.outcome.value_or(Outcome{.state = JobState::Running, .ended = now});
    runs.push_back({*job.started, *job.allocation, outcome, job.token, job.summary});
  }
  std::vector<Stint> stints;
  for (const auto& run : runs) {
    if (auto stint = stint_of(job, run, period, history_of)) stints.push_back(std::move(*stint));
  }
  return stints;
}

}  // namespace gpuq::report
