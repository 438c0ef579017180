#pragma once

// Tuning without jobs: a program whose speeds are a formula.

#include <functional>

#include "tune/candidates.h"
#include "tune/search.h"
#include "tune/verdict.h"

namespace gpuq::test {

inline md::Variants two_variants(const md::Seat& seat) {
  md::Variants variants{{{.command = {"md"}}}};
  if (seat.gpus > 0) variants.worth_trying.push_back({"resident", {"md", "-resident"}});
  return variants;
}

inline tune::Tuning proposed(int gpus, int cores, const tune::VariantSource& variants = two_variants) {
  tune::Tuning tuning;
  propose_candidates({.gpus = gpus, .cores = cores, .cores_without_gpus = cores}, variants, tuning);
  return tuning;
}

using SpeedFormula = std::function<double(const tune::Candidate&)>;

// Each benchmark takes a minute. Gives the time used.
inline Milliseconds search(tune::Tuning& tuning, const SpeedFormula& speed_of,
                           Milliseconds budget = std::chrono::hours(9)) {
  constexpr std::chrono::minutes each(1);
  Milliseconds used{};
  while (const auto next = tune::next_candidate(tuning.candidates, {budget, budget - used, each})) {
    auto& candidate = tuning.candidates[*next];
    candidate.speeds.push_back(speed_of(candidate));
    candidate.longest = each;
    used += each;
  }
  return used;
}

inline std::string advised(const tune::Tuning& tuning, tune::Goal goal) {
  return label_of(tuning.candidates.at(judge(tuning).answer(goal).value().candidate));
}

inline Words labels_of(const tune::Tuning& tuning) {
  Words labels;
  for (const auto& candidate : tuning.candidates) labels.push_back(label_of(candidate));
  return labels;
}

}  // namespace gpuq::test
