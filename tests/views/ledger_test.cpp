#include "report/usage/ledger.h"

#include <random>

#include "report/usage/csv.h"
#include "report/usage/text.h"
#include "report/usage/wording.h"
#include "support/expect.h"
#include "views/past_jobs.h"

namespace gpuq::test {
namespace {

using report::Ledger;

Ledger ledger_of(const std::vector<JobRecord>& jobs, double from_hour, double to_hour,
                 const std::optional<JobHistory>& history = {}) {
  Ledger ledger({.gpus = {{.index = 0, .uuid = "SIM-0"}, {.index = 1, .uuid = "SIM-1"}}},
                {at_hour(from_hour), at_hour(to_hour)});
  const auto history_of = [&](JobId, const std::string&) { return history; };
  for (const auto& job : jobs) {
    for (const auto& stint : report::stints_of(job, ledger.period, at_hour(100), history_of))
      ledger.add(stint);
  }
  return ledger;
}

TEST(Ledger, WeighsUtilisationByTimeAndLeavesOutWhatWasNotRead) {
  std::vector jobs{past_job(1, "ana", {0, 1}, 0, 3), past_job(2, "ana", {0}, 3, 4),
                   past_job(3, "ben", {1}, 4, 9)};
  jobs[0].summary = {.simulated_ns = 12, .cards = {{90, 3.6e6}, {70, 3.6e6}}};
  jobs[1].summary = {.cards = {{10}}};
  const auto ledger = ledger_of(jobs, 0, 10);
  EXPECT_THAT(user_table(ledger).rows,
              ElementsAre(ElementsAre("ana", "2", "7", "58%", "8", "70%", "2 kWh*", "12"),
                          ElementsAre("ben", "1", "5", "42%", "10", "-", "-", "-"),
                          ElementsAre("all users", "3", "12", "100%", "18", "70%*", "2 kWh*", "12")));
  EXPECT_THAT(card_table(ledger).rows[0], ElementsAre("GPU 0", "-", "2", "4", "40%", "70%", "1 kWh*", "6"));
  EXPECT_THAT(notes(ledger), ElementsAre(HasSubstr("* marks")));
}

TEST(Ledger, TakesARunThatReachesOutOfThePeriodFromItsSamples) {
  auto job = past_job(1, "ana", {0}, 0, 10);
  job.summary = {.simulated_ns = 50, .cards = {{80, 1e7}}};
  const JobHistory history{.started = at_hour(0),
                           .samples = {{.ended = at_hour(8), .cards = {{.utilisation = 100, .power = 300}}},
                                       {.ended = at_hour(10), .cards = {{.utilisation = 0, .power = 20}}}}};
  const auto sampled = ledger_of({job}, 7, 12, history).total;
  EXPECT_NEAR(sampled.utilisation().value(), 100.0 / 3, 1e-9);
  EXPECT_DOUBLE_EQ(sampled.energy.value(), 340 * 3600);
  EXPECT_DOUBLE_EQ(sampled.simulated_ns.value(), 15);

  const auto shared_out = ledger_of({job}, 7, 12).total;
  EXPECT_DOUBLE_EQ(shared_out.utilisation().value(), 80);
  EXPECT_DOUBLE_EQ(shared_out.energy.value(), 3e6);
  EXPECT_EQ(ledger_of({job}, 10, 12).total.runs, 0);
}

TEST(Ledger, CountsEarlierRunsRunningJobsAndRemovedCards) {
  auto job = past_job(1, "ana", {0}, 98, std::nullopt);
  const auto first = past_job(1, "ana", {5}, 90, 93);
  job.earlier_runs = {{*first.started, *first.allocation, *first.outcome}};
  const auto ledger = ledger_of({job}, 80, 100);
  EXPECT_EQ(headline(ledger), "2 runs held 5 GPU-hours. The cards were taken 5% of the time.");
  EXPECT_EQ(card_label(ledger.cards.back()), "GPU 5 (removed)");
}

TEST(Ledger, DrawsUsersOrElseJobNames) {
  std::vector jobs{past_job(1, "ana", {0}, 0, 30), past_job(2, "ben", {0, 1}, 50, 60),
                   past_job(3, "ben", {1}, 2, 2.2)};
  const auto text = usage_text(ledger_of(jobs, 0, 60));
  EXPECT_THAT(text, HasSubstr(fmt::format("GPU 0  {:A<30}{:.<20}{:B<10}\nGPU 1  {:.<50}{:B<10}\n", "", "", "",
                                          "..b", "")));
  EXPECT_THAT(text, HasSubstr("  A  ana\n  B  ben\n"));
  jobs[0].user = "ben";
  EXPECT_THAT(usage_text(ledger_of(jobs, 0, 60)), HasSubstr("  A  run1\n  B  run2\n  C  run3\n"));
}

TEST(Ledger, SaysHowLongACharacterIsHoweverShortThePeriod) {
  const std::vector jobs{past_job(1, "ana", {0}, 0, 30)};
  EXPECT_THAT(usage_text(ledger_of(jobs, 0, 1)), HasSubstr("Each character is 1m."));
  EXPECT_THAT(usage_text(ledger_of(jobs, 0, 0.001)), HasSubstr("Each character is under 0.1s."));
}

TEST(Timeline, StaysSmallAndLosesNeitherTimeNorLongRuns) {
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed)
  report::Timeline timeline;
  std::map<std::string, double> hours;
  Time time = midnight;
  for (int run = 0; run < 20'000; ++run) {
    const report::Period period{time, time + Seconds(run == 77 ? 200'000 : random() % 100)};
    const auto user = fmt::format("user{}", random() % 5);
    timeline.add({period, user, std::to_string(run), "", {.runs = 1, .gpu_hours = period.hours()}});
    hours[user] += period.hours();
    time = period.to + Seconds(random() % 10);
  }
  const auto holdings = timeline.holdings();
  EXPECT_LE(holdings.size(), report::Timeline::most);
  EXPECT_EQ(std::ranges::count(holdings, "77", &report::Holding::job), 1);
  for (const auto& holding : holdings) {
    hours[holding.user] -= holding.tally.gpu_hours;
    ASSERT_LE(holding.density(), 1 + 1e-9);
  }
  for (const auto& [user, left] : hours) EXPECT_NEAR(left, 0, 1e-6) << user;
}

TEST(UsageCsv, KeepsTextFromBecomingAFormula) {
  const std::vector<std::pair<std::string, std::string>> fields{
      {"water-box", R"("water-box")"},
      {"=1+1", R"("'=1+1")"},
      {" @SUM(A1)", R"csv(" '@SUM(A1)")csv"},
      {"-2", R"("'-2")"},
      {"a;+1", R"("a;'+1")"},
      {"say \"x\",y", R"("say ""x"",y")"},
      {"\t=1\n", R"("\x09=1\x0a")"},
      {"größe", R"("größe")"},
  };
  for (const auto& [name, field] : fields) {
    const report::Stint stint{"7", name, "ana", JobState::Failed, {at_hour(0), at_hour(1)}};
    EXPECT_EQ(run_csv(stint),
              "7," + field +
                  R"(,"ana",failed,,2026-03-01T00:00:00.000Z,2026-03-01T01:00:00.000Z,0,0,,0,,0,)" + '\n');
  }
}

}  // namespace
}  // namespace gpuq::test
