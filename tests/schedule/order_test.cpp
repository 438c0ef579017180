#include "schedule/model.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

using namespace std::chrono_literals;
using Kind = WaitReason::Kind;

TEST(Order, TwoCardsRunTwoOfThreeJobs) {
  ModelQueue queue(two_sockets(4, 2, [](int, int) { return far_link; }));
  const auto first = queue.enqueue({.gpus = 1});
  const auto second = queue.enqueue({.gpus = 1});
  const auto third = queue.submit({.gpus = 1});
  EXPECT_THAT(queue.given(first).gpus, ElementsAre(0));
  EXPECT_THAT(queue.given(second).gpus, ElementsAre(1));
  const auto reason = queue.why(third);
  EXPECT_EQ(reason.kind, Kind::Resources);
  EXPECT_EQ(reason.explanation, "It needs 1 GPU, and none is free. Job 1 holds GPU 0. Job 2 holds GPU 1.");
  EXPECT_THAT(reason.blockers, ElementsAre(first, second));
  queue.end(second);
  EXPECT_THAT(queue.given(third).gpus, ElementsAre(1));
}

TEST(Order, ASmallJobDoesNotOvertakeALargeOne) {
  ModelQueue queue(two_pairs());
  queue.submit({.gpus = 1});
  const auto large = queue.submit({.gpus = 4});
  const auto reason = queue.why(queue.submit({.gpus = 1}));
  EXPECT_EQ(reason.kind, Kind::Turn);
  EXPECT_THAT(reason.explanation, HasSubstr("Job 2 is ahead of it and waits for GPUs"));
  EXPECT_THAT(reason.blockers, ElementsAre(large));
}

TEST(Order, CoresAndMemoryAreNamedWhenShort) {
  ModelQueue queue(two_pairs());
  queue.submit({.cpus = 30, .memory = 100 * gibibyte});
  const auto reason = queue.why(queue.submit({.cpus = 4, .memory = 64 * gibibyte}));
  EXPECT_EQ(reason.summary, "cores and memory");
  EXPECT_THAT(reason.explanation, HasSubstr("4 CPUs, and only 2 are free. The rest is reserved for job 1."));
  EXPECT_THAT(reason.explanation, HasSubstr("64G of memory, and only 28G is free"));
}

TEST(Order, AJobThatNeedsAnUnavailableCardIsPassedOver) {
  ModelQueue queue(two_pairs());
  queue.unavailable[0] = "is lost";
  const auto large = queue.submit({.gpus = 4});
  const auto small = queue.submit({.gpus = 1});
  EXPECT_THAT(queue.given(small).gpus, ElementsAre(1));
  EXPECT_THAT(queue.notices(small), ElementsAre("GPU 0 is lost, so it was skipped"));
  EXPECT_EQ(queue.why(large).kind, Kind::Unavailable);
  EXPECT_THAT(queue.why(large).explanation, HasSubstr("GPU 0 is lost."));
  queue.unavailable.clear();
  queue.end(small);
  EXPECT_TRUE(queue.runs(large));
}

TEST(Order, AJobFromBeforeTheMachineChangedIsPassedOver) {
  ModelQueue queue(two_pairs());
  const auto stale = queue.submit({.gpus = 1, .gpu_type = "a100"});
  EXPECT_TRUE(queue.runs(queue.submit({.gpus = 1})));
  EXPECT_THAT(queue.why(stale).explanation, HasSubstr("this machine has 4 Tesla K20m"));
}

TEST(Order, RunningJobsAreFoundByUuidAfterCardsAreRenumbered) {
  ModelQueue queue(two_pairs());
  queue.running[JobId{90}] = {.allocation =
                                  Allocation{.gpus = {0, 7}, .gpu_uuids = {"SIM-3", "gone"}, .cpus = {99}}};
  EXPECT_THAT(queue.given(queue.submit({.gpus = 3})).gpus, ElementsAre(0, 1, 2));
}

// Cards 1 and 2 are free; job 1 holds card 0 and job 4 holds card 3.
struct SplitPairs : testing::Test {
  SplitPairs() { queue.leave_free({1, 2}); }
  ModelQueue queue{two_pairs()};
};

TEST_F(SplitPairs, AJobWaitsForAPairAndSaysSo) {
  const auto job = queue.submit({.gpus = 2});
  queue.now += 10min;
  EXPECT_EQ(queue.step().reconsider_at, Time{1h});
  const auto reason = queue.why(job);
  EXPECT_EQ(reason.kind, Kind::Links);
  EXPECT_EQ(
      reason.explanation,
      "GPUs 1 and 2 are free, but they are far apart and lack P2P. It waits for GPUs 0 and 1, which are "
      "linked by P2P. Job 1 holds GPU 0. In 50m it will settle for weaker links. Submitted with "
      "--links=any, it would start now.");
  EXPECT_THAT(reason.blockers, ElementsAre(JobId{1}));
  queue.end(JobId{4});
  EXPECT_THAT(queue.given(job).gpus, ElementsAre(2, 3));
  EXPECT_EQ(queue.given(job).link, "P2P");
  EXPECT_THAT(queue.notices(job), IsEmpty());
}

TEST_F(SplitPairs, AJobSettlesWhenItsWaitIsOver) {
  const auto job = queue.submit({.gpus = 2});
  queue.now += 1h - 1ms;
  EXPECT_THAT(queue.step().starts, IsEmpty());
  queue.now += 1ms;
  queue.step();
  EXPECT_EQ(queue.given(job).link, "far");
  EXPECT_THAT(queue.notices(job), ElementsAre(HasSubstr("no better-linked set came free within 1h")));
}

TEST_F(SplitPairs, NobodyWaitsWhenLinksWaitIsZero) {
  queue.policy.links_wait = 0s;
  EXPECT_TRUE(queue.runs(queue.submit({.gpus = 2})));
}

TEST_F(SplitPairs, AnyLinksTakesTheCardsThatAnEarlierJobTurnedDown) {
  const auto choosy = queue.submit({.gpus = 2, .cpus = 32});
  const auto easy = queue.submit({.gpus = 2, .links = Links::Any});
  EXPECT_FALSE(queue.runs(choosy));
  EXPECT_THAT(queue.given(easy).gpus, ElementsAre(1, 2));
  EXPECT_THAT(queue.notices(easy), ElementsAre(HasSubstr("--links=any does not wait")));
}

TEST_F(SplitPairs, LaterJobsUseOnlyWhatIsNotKept) {
  queue.enqueue({.gpus = 2, .memory = 100 * gibibyte});
  const auto small = queue.enqueue({.gpus = 1});
  const auto hungry = queue.submit({.memory = 50 * gibibyte});
  EXPECT_THAT(queue.given(small).gpus, ElementsAre(2));
  EXPECT_FALSE(queue.runs(hungry));
}

TEST_F(SplitPairs, AJobIsToldWhoIsAhead) {
  queue.submit({.gpus = 2});
  EXPECT_THAT(queue.why(queue.submit({.gpus = 2})).explanation,
              HasSubstr("Job 5 is ahead of it and waits for linked GPUs."));
}

TEST_F(SplitPairs, AP2pJobNeverSettlesAndStopsLending) {
  const auto job = queue.submit({.gpus = 2, .links = Links::P2p});
  queue.now += 1h;
  EXPECT_FALSE(queue.runs(queue.submit({.gpus = 2, .links = Links::Any})));
  EXPECT_EQ(queue.step().reconsider_at, std::nullopt);
  EXPECT_THAT(queue.why(job).explanation, HasSubstr("as long as that takes"));
  queue.end(JobId{1});
  EXPECT_THAT(queue.given(job).gpus, ElementsAre(0, 1));
}

TEST(Order, NoJobHopesForUnavailableCardsUnlessItInsistsOnP2p) {
  ModelQueue queue(two_pairs());
  queue.unavailable = {{0, "is lost"}, {3, "is lost"}};
  const auto insistent = queue.submit({.gpus = 2, .links = Links::P2p});
  EXPECT_THAT(queue.why(insistent).explanation, HasSubstr("2 GPUs with P2P"));
  EXPECT_THAT(
      queue.notices(queue.submit({.gpus = 2})),
      ElementsAre(HasSubstr("has a card that is unavailable"), HasSubstr("GPU 0"), HasSubstr("GPU 3")));
}

}  // namespace
}  // namespace gpuq::test
