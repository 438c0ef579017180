// What is put down to a job that has neighbours on its card.

#include <chrono>
#include <vector>

#include "report/usage/stint.h"
#include "sample/recorder.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

class AQuarterOfABusyCard : public testing::Test {
 protected:
  static constexpr int own_pid = 5'000'000;  // No real process has a pid this high.

  // For a minute.
  void see(const std::vector<GpuStatus::Process>& users, int load = 95) {
    for (int look = 0; look < 6; ++look) {
      recorder.add(
          {.time = now += Seconds(10),
           .span = Seconds(10),
           .family = {{{.process = {.id = {own_pid, 1}}, .short_name = "md"}}},
           .cards = {
               {0,
                "a",
                {.utilisation = load, .memory_used = 9 * gibibyte, .processes = users, .power = 200}}}});
    }
  }
  const CardSummary& card() const { return recorder.summary().cards.at(0); }

  const GpuStatus::Process own{own_pid, "md", gibibyte};
  const GpuStatus::Process neighbour{own_pid + 1, "md", 8 * gibibyte};
  const Time start{Seconds(1'800'000'000)};
  Time now = start;
  sample::Recorder recorder{start, {"a"}, {.warn_after = Seconds(30)}, parts_of_a_card / 4};
};

TEST_F(AQuarterOfABusyCard, HasAQuarterOfTheEnergyItsOwnMemoryAndNoLoad) {
  see({own, neighbour});
  EXPECT_EQ(card().energy, 50 * 60);
  EXPECT_EQ(card().utilisation, std::nullopt);
  EXPECT_EQ(card().idle_since, std::nullopt);
  EXPECT_EQ(recorder.history().samples.back().cards.at(0).memory, gibibyte);
}

TEST_F(AQuarterOfABusyCard, IsIdleIfOnlyItsNeighboursUseTheCardOrNobodyDoes) {
  see({neighbour});
  EXPECT_EQ(card().idle_since, start + Seconds(10));
  see({{.pid = 77}});  // In a container, this could be the job's own.
  EXPECT_EQ(card().idle_since, std::nullopt);
  see({own, neighbour}, 0);
  EXPECT_EQ(card().idle_since, start + Seconds(130));
}

TEST_F(AQuarterOfABusyCard, IsChargedAQuarterOfItsHours) {
  see({own, neighbour});
  const JobRecord job{
      .started = start,
      .allocation = Allocation{.gpus = {0}, .gpu_uuids = {"a"}, .card_parts = parts_of_a_card / 4},
      .summary = recorder.summary()};
  const auto tally = report::stints_of(job, {start, now}, now, {}).at(0).tally;
  EXPECT_DOUBLE_EQ(tally.gpu_hours, 0.25 / 60);
  EXPECT_DOUBLE_EQ(tally.metered_hours, tally.gpu_hours);
  EXPECT_EQ(tally.energy, 50 * 60);
}

}  // namespace
}  // namespace gpuq::test
