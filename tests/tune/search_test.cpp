#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "support/expect.h"
#include "tune/pretend.h"
#include "tune/statistics.h"
#include "tune/wording.h"

namespace gpuq::test {
namespace {

using testing::Contains;
using tune::Candidate;
using tune::Goal;

// A second card adds a fifth, and runs on one card divide its speed. Cores matter only without a card.
double poor_scaling(const Candidate& candidate) {
  const auto& [gpus, cores, threads, runs] = candidate.layout;
  if (gpus == 0) return 0.5 * cores;
  const double flags = candidate.variant.label.empty() ? 1 : 0.8;
  if (runs > gpus) return 0.9 * 27 * gpus * flags;
  return runs * (gpus > runs ? 33 : 27) * flags;
}

SpeedFormula with_noise(const SpeedFormula& speed_of, double share, unsigned seed) {
  return [=, random = std::mt19937(seed)](const Candidate& candidate) mutable {
    return speed_of(candidate) * std::exp(std::normal_distribution(0.0, share)(random));
  };
}

Candidate& candidate_called(tune::Tuning& tuning, const std::string& label) {
  const auto labels = labels_of(tuning);
  return tuning.candidates.at(std::ranges::find(labels, label) - labels.begin());
}

TEST(TuningSearch, SeparateRunsWinSamplingAndTwoCardsWinSpeedThroughNoise) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    auto tuning = proposed(2, 8);
    search(tuning, with_noise(poor_scaling, 0.02, seed));
    EXPECT_EQ(advised(tuning, Goal::Fastest), "2 GPUs, 8 CPUs") << seed;
    EXPECT_EQ(advised(tuning, Goal::Sampling), "2 runs, each 1 GPU, 4 CPUs") << seed;
    EXPECT_EQ(judge(tuning).gpu_helps, true);
  }
}

TEST(TuningSearch, LosersRunOnceAndTheirRefinementsNever) {
  auto tuning = proposed(2, 16);
  search(tuning, poor_scaling);
  EXPECT_EQ(candidate_called(tuning, "no GPU, 16 CPUs").speeds.size(), 1U);
  EXPECT_THAT(candidate_called(tuning, "no GPU, 8 CPUs").speeds, IsEmpty());
  EXPECT_EQ(candidate_called(tuning, "4 runs, each 1/2 GPU, 4 CPUs").speeds.size(), 1U);
  EXPECT_THAT(candidate_called(tuning, "8 runs, each 1/4 GPU, 2 CPUs").speeds, IsEmpty());
  EXPECT_EQ(candidate_called(tuning, "2 GPUs, 16 CPUs").speeds.size(), 3U);
  EXPECT_TRUE(is_settled(tuning.candidates, tune::usual_repeats));
  EXPECT_THAT(closing_notes(tuning), Contains(HasSubstr("Dropped untried")));
}

TEST(TuningSearch, SharingGoesOnForAsLongAsItPays) {
  auto tuning = proposed(1, 16);
  search(tuning, [](const Candidate& candidate) {
    const int runs = candidate.layout.runs;
    return candidate.layout.gpus == 0 ? 1 : 100 * (runs <= 4 ? std::pow(runs, 0.4) : 1.5);
  });
  EXPECT_EQ(advised(tuning, Goal::Sampling), "4 runs, each 1/4 GPU, 4 CPUs");
}

TEST(TuningSearch, ACloseCallIsRepeatedAndGoesToTheSmallerJob) {
  auto tuning = proposed(0, 2);
  search(tuning, [](const Candidate& candidate) { return candidate.layout.cores == 2 ? 101.0 : 100.0; });
  for (const auto& candidate : tuning.candidates)
    EXPECT_EQ(candidate.speeds.size(), 5U) << label_of(candidate);
  EXPECT_EQ(advised(tuning, Goal::Fastest), "no GPU, 1 CPU");
  EXPECT_THAT(answer_remarks(judge(tuning).fastest.value(), tuning),
              ElementsAre("It is within the noise of [no GPU, 2 CPUs]."));
}

TEST(TuningSearch, EqualOptionsAreSeldomCalledDifferent) {
  int false_claims = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    tune::Tuning tuning{.candidates = {{.layout = {.gpus = 1}}, {.layout = {.gpus = 0}}}};
    search(tuning, with_noise([](const Candidate&) { return 50.0; }, 0.05, seed));
    false_claims += static_cast<int>(judge(tuning).fastest.value().ties.empty());
  }
  EXPECT_LT(false_claims, 400 / 10);
}

TEST(TuningSearch, TheBudgetIsKeptOnAnyMachine) {
  for (unsigned round = 0; round < 60; ++round) {
    std::mt19937 random(round);
    const int gpus = static_cast<int>(random() % 9);
    const int cores = 1 + static_cast<int>(random() % 64);
    auto tuning = proposed(gpus, cores);
    const auto labels = labels_of(tuning);
    EXPECT_EQ(std::set(labels.begin(), labels.end()).size(), labels.size());
    for (std::size_t at = 0; at < labels.size(); ++at) {
      const auto& candidate = tuning.candidates[at];
      EXPECT_TRUE(candidate.layout.fits_within({gpus, cores})) << labels[at];
      EXPECT_GE(candidate.layout.cores, candidate.layout.runs) << labels[at];
      EXPECT_LT(candidate.parent, at) << labels[at];
    }
    const Seconds budget(60 + random() % 1800);
    EXPECT_LE(search(tuning, with_noise(poor_scaling, 0.2, round), budget), budget);
    EXPECT_TRUE(judge(tuning).fastest);
  }
}

TEST(TuningSearch, AShortBudgetStillMeasuresTheNoise) {
  auto tuning = proposed(4, 32);
  search(tuning, poor_scaling, std::chrono::minutes(12));
  EXPECT_TRUE(tune::Noise(tuning.candidates).is_measured());
  EXPECT_EQ(advised(tuning, Goal::Sampling), "4 runs, each 1 GPU, 8 CPUs");
  EXPECT_FALSE(is_settled(tuning.candidates, tune::usual_repeats));
}

TEST(TuningSearch, AFailureLeavesItsOtherFlagsToBeTriedButNotItsCopies) {
  auto tuning = proposed(2, 8);
  candidate_called(tuning, "1 GPU, 4 CPUs").failure = "out of memory";
  search(tuning, poor_scaling);
  EXPECT_THAT(candidate_called(tuning, "2 runs, each 1 GPU, 4 CPUs").speeds, IsEmpty());
  EXPECT_EQ(advised(tuning, Goal::Sampling), "2 runs, each 1 GPU, 4 CPUs; resident");
}

TEST(TuningSearch, ABusyQueueGetsSmallerJobsFirst) {
  auto tuning = proposed(2, 8);
  auto& all = tuning.candidates;
  candidate_called(tuning, "1 GPU, 4 CPUs").speeds = {27};
  note_busy_queue({.gpus = 2, .cores = 8}, all);
  const tune::Allowance plenty{Seconds(600), Seconds(600), Seconds(10)};
  EXPECT_LT(all[next_candidate(all, plenty).value()].layout.gpus, 2);

  const auto sampling = judge(tuning).sampling.value();
  EXPECT_TRUE(sampling.projected);
  EXPECT_EQ(sampling.speed, 54);
  EXPECT_THAT(answer_remarks(sampling, tuning), Contains(HasSubstr("not measured")));

  note_free_queue({.gpus = 2, .cores = 8}, all);
  EXPECT_EQ(all[next_candidate(all, plenty).value()].layout.gpus, 2);
}

TEST(TuningVerdict, SaysWhatTheGpuIsWorth) {
  const auto conclusion = [](std::vector<double> on_gpu, std::string discounted = "") {
    const tune::Tuning tuning{
        .candidates = {
            {.layout = {.gpus = 1}, .speeds = std::move(on_gpu), .discounted = std::move(discounted)},
            {.speeds = {9.8, 10, 10.2}}}};
    return judge(tuning).conclusions.front() + ' ' + advised(tuning, Goal::Fastest);
  };
  EXPECT_EQ(conclusion({19, 20, 21}),
            "The GPU helps: one run has 2.00 times the speed of CPUs alone. 1 GPU, 1 CPU");
  EXPECT_EQ(conclusion({5}),
            "The GPU does not help: one run has only 0.50 times the speed of CPUs alone. no GPU, 1 CPU");
  EXPECT_EQ(conclusion({10, 10.4}),
            "The GPU does not help measurably: "
            "1.02 times the speed of CPUs alone is within the noise. no GPU, 1 CPU");
  EXPECT_EQ(conclusion({99}, "the cards are simulated"),
            "No GPU is credited with a speed-up: the cards are simulated. no GPU, 1 CPU");
}

TEST(TuningVerdict, WarnsOfMuchNoise) {
  const auto last_word = [](std::vector<double> speeds) {
    return judge(tune::Tuning{.candidates = {{.speeds = std::move(speeds)}}}).conclusions.back();
  };
  EXPECT_THAT(last_word({8, 10, 12}), HasSubstr("the ranking is unsure"));
  EXPECT_THAT(last_word({9.5, 10, 10.5}), HasSubstr("taken as 5%"));
}

TEST(TuningVerdict, SpreadIsTheStandardDeviation) {
  EXPECT_EQ(tune::with_spread({31, 33, 35}), "33.0 ± 2.0");
  EXPECT_EQ(tune::with_spread({33}), "33.0");
}

}  // namespace
}  // namespace gpuq::test
