#include "tune/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "job/names.h"
#include "report/figures.h"
#include "syntax/amounts.h"
#include "tune/scripts.h"
#include "tune/search.h"
#include "tune/statistics.h"

namespace gpuq::tune {
namespace {

constexpr std::size_t most_named = 3;

// For three significant digits. Closing zeros stay, so that a spread is not rounded away beside a round mean.
int decimals_for(double figure) {
  return static_cast<int>(std::clamp(2 - std::floor(std::log10(figure)), 0.0, 9.0));
}

std::string some_labels(const std::vector<std::size_t>& places, const Tuning& tuning) {
  Words labels;
  for (std::size_t at = 0; at < std::min(places.size(), most_named); ++at)
    labels.push_back('[' + label_of(tuning.candidates[places[at]]) + ']');
  if (places.size() > most_named) labels.push_back(fmt::format("and {} more", places.size() - most_named));
  return fmt::to_string(fmt::join(labels, " "));
}

std::string table_remark(std::size_t index, const Tuning& tuning, const Verdict& verdict) {
  const auto& candidate = tuning.candidates[index];
  if (!candidate.failure.empty()) return "failed in a repeat";
  if (!candidate.discounted.empty()) return "not counted: " + candidate.discounted;
  Words remarks;
  for (const auto goal : {Goal::Fastest, Goal::Sampling}) {
    const auto& answer = verdict.answer(goal);
    const std::string title = goal == Goal::Fastest ? "fastest run" : "most sampling";
    if (answer && answer->candidate == index) remarks.push_back(title);
    if (answer && std::ranges::count(answer->ties, index) > 0 && remarks.empty())
      remarks.push_back("within the noise of the " + title);
  }
  return fmt::to_string(fmt::join(remarks, ", "));
}

}  // namespace

std::string_view name_of(Ending ending) {
  return Names<Ending, 4>{{"unfinished", "settled", "out_of_time", "interrupted"}}.of(ending);
}

Standing standing_of(std::size_t index, const Tuning& tuning) {
  const auto& candidate = tuning.candidates[index];
  if (!candidate.failure.empty()) return Standing::Failed;
  if (!candidate.discounted.empty()) return Standing::Discounted;
  if (!candidate.speeds.empty()) return Standing::Measured;
  if (is_hopeless(index, tuning.candidates)) return Standing::Dropped;
  return candidate.postponed ? Standing::Postponed : Standing::NotReached;
}

std::string_view name_of(Standing standing) {
  return Names<Standing, 6>{{"measured", "not_counted", "failed", "dropped", "queue_busy", "not_reached"}}.of(
      standing);
}

std::string summary_of(const Tuning& tuning) {
  std::size_t benchmarks = 0;
  for (const auto& candidate : tuning.candidates) benchmarks += candidate.speeds.size();
  return fmt::format("Tuning {}: {}{} on {}; {} of {} in {}.", tuning.id, tuning.program,
                     tuning.atoms ? fmt::format(", {} atoms,", report::format_count(*tuning.atoms)) : "",
                     tuning.machine, count_of(benchmarks, "benchmark"), format_duration(tuning.length),
                     format_duration(tuning.took));
}

std::optional<double> per_gpu_hour(double speed, const Candidate& candidate) {
  if (candidate.layout.gpus == 0 || !candidate.discounted.empty()) return std::nullopt;
  return speed / 24 / candidate.layout.gpus;
}

std::string per_gpu_hour_unit(const Tuning& tuning) {
  return tuning.unit.substr(0, tuning.unit.find('/')) + " per GPU-hour";
}

std::string speed_text(double speed) {
  return fmt::format("{:.{}f}", speed, decimals_for(speed));
}

std::string with_spread(const std::vector<double>& speeds, double scale) {
  const double mean = scale * mean_of(speeds);
  const auto spread = spread_of(speeds);
  if (!spread) return speed_text(mean);
  return fmt::format("{} ± {:.{}f}", speed_text(mean), scale * *spread, decimals_for(mean));
}

std::vector<std::size_t> ranking(const Tuning& tuning) {
  const auto& all = tuning.candidates;
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (!all[at].speeds.empty()) places.push_back(at);
  }
  std::ranges::sort(places, {}, [&](std::size_t at) {
    return std::tuple(!all[at].counts(), -mean_of(all[at].speeds), at);
  });
  return places;
}

report::Table result_table(const Tuning& tuning, const Verdict& verdict) {
  report::Table table{{"Option", tuning.unit, "Each run", per_gpu_hour_unit(tuning), "Tries", ""}};
  for (const auto at : ranking(tuning)) {
    const auto& candidate = tuning.candidates[at];
    const auto scale = per_gpu_hour(1, candidate);
    table.rows.push_back({label_of(candidate), with_spread(candidate.speeds),
                          speed_text(mean_of(candidate.speeds) / candidate.layout.runs),
                          scale ? with_spread(candidate.speeds, *scale) : "-",
                          std::to_string(candidate.speeds.size()), table_remark(at, tuning, verdict)});
  }
  return table;
}

report::Fact answer_fact(Goal goal, const Answer& answer, const Tuning& tuning) {
  const auto& candidate = tuning.candidates[answer.candidate];
  const auto figure = answer.projected ? "about " + speed_text(answer.speed) : with_spread(candidate.speeds);
  const auto* const whole =
      tuning.on_cluster ? "Most sampling from a node" : "Most sampling from the machine";
  return {goal == Goal::Fastest ? "Fastest single run" : whole, figure + ' ' + tuning.unit,
          label_of(candidate)};
}

Words answer_remarks(const Answer& answer, const Tuning& tuning) {
  Words remarks;
  if (answer.projected)
    remarks.emplace_back("This was not measured: it is the speed of one such run alone, multiplied.");
  if (!answer.ties.empty())
    remarks.push_back(fmt::format("It is within the noise of {}.", some_labels(answer.ties, tuning)));
  std::ranges::move(replica_cautions(tuning, tuning.candidates[answer.candidate]),
                    std::back_inserter(remarks));
  return remarks;
}

std::string submit_line(Goal goal, const Tuning& tuning) {
  return fmt::format("gpuq submit --tuned={} -- {}", name_of(goal), shell_join(tuning.command));
}

Words failure_sentences(const Tuning& tuning) {
  Words sentences;
  for (const auto& candidate : tuning.candidates) {
    if (candidate.failure.empty()) continue;
    auto& sentence =
        sentences.emplace_back(fmt::format("[{}] failed: {}", label_of(candidate), candidate.failure));
    std::error_code gone;
    if (std::filesystem::exists(candidate.evidence, gone))
      sentence += fmt::format(" (logs: {})", candidate.evidence);
  }
  return sentences;
}

Words closing_notes(const Tuning& tuning) {
  Words notes;
  if (tuning.ending == Ending::Unfinished) notes.emplace_back("This tuning is still running, or was killed.");
  if (tuning.ending == Ending::Interrupted) notes.emplace_back("This tuning was interrupted.");
  if (tuning.ending == Ending::OutOfTime)
    notes.push_back(fmt::format("The budget of {} ran out before all was settled. `--budget` gives more.",
                                format_duration(tuning.budget)));
  const auto tell_of = [&](Standing standing, std::string_view heading) {
    std::vector<std::size_t> places;
    for (std::size_t at = 0; at < tuning.candidates.size(); ++at) {
      if (standing_of(at, tuning) == standing) places.push_back(at);
    }
    if (!places.empty()) notes.push_back(fmt::format("{}: {}.", heading, some_labels(places, tuning)));
  };
  tell_of(Standing::Postponed, "Not tried, since the queue was busy (`--wait` allows for that)");
  tell_of(Standing::NotReached, "Not reached");
  tell_of(Standing::Dropped, "Dropped untried, after how similar options did");
  notes.insert(notes.end(), tuning.notes.begin(), tuning.notes.end());
  return notes;
}

}  // namespace gpuq::tune
