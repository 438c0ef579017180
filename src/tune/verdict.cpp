#include "tune/verdict.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "report/figures.h"
#include "syntax/amounts.h"
#include "tune/statistics.h"

namespace gpuq::tune {
namespace {

// What an answer may give up, if that is within the noise too, for a smaller job or a plainer command.
constexpr double negligible_loss = 0.03;

// A quiet machine stays well under this.
constexpr double high_noise = 0.10;

auto cost_of(const Candidate& candidate) {
  const auto& layout = candidate.layout;
  return std::tuple(layout.gpus, layout.cores, layout.runs, !candidate.variant.label.empty(),
                    -mean_of(candidate.speeds));
}

std::optional<Answer> measured_answer(Goal goal, const std::vector<Candidate>& all, const Noise& noise) {
  const auto leader = leader_for(goal, all);
  if (!leader) return std::nullopt;
  const double enough = mean_of(all[*leader].speeds) * (1 - negligible_loss);
  Answer answer{*leader};
  for (std::size_t at = 0; at < all.size(); ++at) {
    const auto& rival = all[at];
    if (!rival.counts() || !competes_for(goal, rival) || noise.is_clearly_faster(all[*leader], rival))
      continue;
    answer.ties.push_back(at);
    if (mean_of(rival.speeds) >= enough && cost_of(rival) < cost_of(all[answer.candidate]))
      answer.candidate = at;
  }
  std::erase(answer.ties, answer.candidate);
  std::ranges::sort(answer.ties, {}, [&](std::size_t at) { return -mean_of(all[at].speeds); });
  answer.speed = mean_of(all[answer.candidate].speeds);
  return answer;
}

// A busy queue may never spare the whole machine. Runs with cards and cores of their own nearly add up.
std::optional<Answer> projected_answer(const std::vector<Candidate>& all) {
  std::optional<Answer> best;
  for (std::size_t at = 0; at < all.size(); ++at) {
    const auto& farm = all[at];
    const int runs = farm.layout.runs;
    if (runs == 1 || farm.layout.gpus < runs) continue;
    if (!farm.speeds.empty() || !farm.failure.empty()) return std::nullopt;
    if (!farm.parent || !all[*farm.parent].counts()) continue;
    const double speed = runs * mean_of(all[*farm.parent].speeds);
    if (!best || speed > best->speed) best = Answer{at, speed, true};
  }
  return best;
}

const Candidate* fastest_with(const std::vector<Candidate>& all, int least_gpus, int most_gpus) {
  const Candidate* best = nullptr;
  for (const auto& candidate : all) {
    const auto& layout = candidate.layout;
    if (!candidate.counts() || layout.runs > 1 || layout.gpus < least_gpus || layout.gpus > most_gpus)
      continue;
    if (best == nullptr || mean_of(candidate.speeds) > mean_of(best->speeds)) best = &candidate;
  }
  return best;
}

// Whether `more` is clearly the faster.
std::optional<bool> compare_cards(const Candidate* more, const Candidate* fewer, const Noise& noise,
                                  std::string_view subject, std::string_view without, Words& conclusions) {
  if (more == nullptr || fewer == nullptr) return std::nullopt;
  const auto ratio =
      fmt::format("{:.2f} times the speed {}", mean_of(more->speeds) / mean_of(fewer->speeds), without);
  const bool helps = noise.is_clearly_faster(*more, *fewer);
  if (helps) {
    conclusions.push_back(fmt::format("{} helps: one run has {}.", subject, ratio));
  } else if (noise.is_clearly_faster(*fewer, *more)) {
    conclusions.push_back(fmt::format("{} does not help: one run has only {}.", subject, ratio));
  } else {
    conclusions.push_back(
        fmt::format("{} does not help measurably: {} is within the noise.", subject, ratio));
  }
  return helps;
}

void conclude_on_sampling(const Verdict& verdict, const std::vector<Candidate>& all, Words& conclusions) {
  if (!verdict.fastest || !verdict.sampling) return;
  const auto& sampling = *verdict.sampling;
  const int runs = all[sampling.candidate].layout.runs;
  if (runs == 1 || std::ranges::count(sampling.ties, verdict.fastest->candidate) > 0) return;
  conclusions.push_back(
      fmt::format("{} separate runs {} {:.2f} times the sampling of the fastest single run.", runs,
                  sampling.projected ? "should give" : "give", sampling.speed / verdict.fastest->speed));
}

}  // namespace

Verdict judge(const Tuning& tuning) {
  const auto& all = tuning.candidates;
  const Noise noise(all);
  Verdict verdict{measured_answer(Goal::Fastest, all, noise), measured_answer(Goal::Sampling, all, noise)};
  if (const auto projected = projected_answer(all);
      projected && projected->speed > verdict.sampling.value().speed)
    verdict.sampling = projected;

  auto& conclusions = verdict.conclusions;
  verdict.gpu_helps = compare_cards(fastest_with(all, 1, max_count), fastest_with(all, 0, 0), noise,
                                    "The GPU", "of CPUs alone", conclusions);
  compare_cards(fastest_with(all, 2, max_count), fastest_with(all, 1, 1), noise, "More than one GPU",
                "that it has on one", conclusions);
  conclude_on_sampling(verdict, all, conclusions);
  for (const auto& candidate : all) {
    if (candidate.discounted.empty() || fastest_with(all, 1, max_count) != nullptr) continue;
    conclusions.push_back(fmt::format("No GPU is credited with a speed-up: {}.", candidate.discounted));
    break;
  }
  if (!verdict.sampling) return verdict;
  const auto share = report::format_share(noise.share());
  conclusions.push_back(
      noise.is_measured()
          ? fmt::format("The noise of one benchmark is taken as {}, from the repeats.", share)
          : fmt::format("Too little was repeated to measure the noise, so it is assumed to be {}.", share));
  if (noise.is_measured() && noise.share() > high_noise) {
    conclusions.emplace_back(
        "That is high, so the ranking is unsure. "
        "Tune again when the machine is quiet, or with a longer --length.");
  }
  return verdict;
}

}  // namespace gpuq::tune
