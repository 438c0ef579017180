#include "schedule/depth.h"
#include "schedule/model.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

using namespace std::chrono_literals;

// Job 1 has two cards for at most two hours, and job 2 waits for all four.
struct BehindALargeJob : testing::Test {
  ModelQueue queue{two_pairs()};
  JobId running = queue.submit({.gpus = 2}, 2h);
  JobId large = queue.submit({.gpus = 4}, 5h);
};

TEST_F(BehindALargeJob, OnlyJobsThatAreGoneInTimeUseItsCards) {
  queue.now += 30min;
  const auto endless = queue.submit({.gpus = 1});
  const auto too_long = queue.submit({.gpus = 1}, 90min + 1s);
  EXPECT_TRUE(queue.runs(queue.submit({.gpus = 1}, 90min)));
  EXPECT_FALSE(queue.runs(endless));
  EXPECT_EQ(
      queue.why(too_long).explanation,
      "Job 2 is ahead of it and waits for GPUs. Enough is free for this one, but starting it might delay "
      "a job that is ahead. With a time limit below 1h30m it would start now.");
}

TEST_F(BehindALargeJob, StartsAreForecastAsFarAsLimitsReach) {
  queue.policy.kill_wait = 30s;
  const auto next = queue.submit({.gpus = 4});
  const auto last = queue.submit({.gpus = 1});
  EXPECT_EQ(queue.why(large).expected_start, Time(2h + 30s));
  EXPECT_THAT(queue.why(large).blockers, ElementsAre(running));
  EXPECT_EQ(queue.why(next).expected_start, Time(7h + 60s));
  EXPECT_EQ(queue.why(last).expected_start, std::nullopt);
}

TEST_F(BehindALargeJob, TheGraceAfterALimitCounts) {
  const auto lingering = queue.enqueue({.gpus = 1}, 115min);
  queue.waiting.at(lingering).spec.time_grace = 10min;
  queue.step();
  EXPECT_FALSE(queue.runs(lingering));
}

TEST_F(BehindALargeJob, NothingIsKnownOfASuspendedJobsEnd) {
  auto& suspensions = queue.running.at(running).suspensions;
  suspensions.push_back({.began = queue.now});
  queue.now += 1h;
  EXPECT_EQ(queue.why(large).expected_start, std::nullopt);
  EXPECT_FALSE(queue.runs(queue.submit({.gpus = 1}, 1min)));
  suspensions.back().ended = queue.now;
  EXPECT_EQ(queue.why(large).expected_start, Time(3h));
}

TEST_F(BehindALargeJob, AnOverdueJobMayEndAtAnyMoment) {
  queue.now += 2h;
  EXPECT_EQ(queue.why(large).expected_start, std::nullopt);
  EXPECT_FALSE(queue.runs(queue.submit({.gpus = 1}, 1s)));
}

TEST_F(BehindALargeJob, OneUsersFloodDoesNotHideAnothersShortJob) {
  for (int i = 0; i < 1000; ++i) queue.enqueue({.gpus = 3});
  const auto own = queue.enqueue({.gpus = 1}, 1h);
  const auto other = queue.enqueue({.gpus = 1}, 1h);
  queue.waiting.at(other).user = "other";
  queue.step();
  EXPECT_TRUE(queue.runs(other));
  EXPECT_THAT(queue.why(own).blockers, ElementsAre(large));
}

TEST(Backfill, APassLooksAtABoundedNumberOfJobs) {
  ModelQueue queue(two_pairs());
  queue.submit({.gpus = 1});
  for (int i = 0; i < 2000; ++i) queue.waiting.at(queue.enqueue({.gpus = 4})).user = std::to_string(i % 10);
  auto situation = queue.situation();
  int looks = 0;
  situation.waiting = [&](JobId id) -> const JobRecord& {
    ++looks;
    return queue.waiting.at(id);
  };
  queue.scheduler.plan(situation);
  EXPECT_EQ(looks, depth_of_kind);

  queue.order.insert(queue.order.begin(), queue.enqueue({.gpus = 3}));
  queue.order.pop_back();
  looks = 0;
  queue.scheduler.plan(situation);
  EXPECT_EQ(looks, 2) << "once every card is taken, only the first job to wait matters";
}

TEST(Backfill, AJobBeyondThePassIsToldSo) {
  ModelQueue queue(two_pairs());
  for (int i = 1; i < depth_of_lane; ++i) queue.enqueue({.gpus = 5});
  EXPECT_TRUE(queue.runs(queue.submit({.gpus = 1})));
  queue.enqueue({.gpus = 5});
  EXPECT_THAT(queue.why(queue.submit({.gpus = 1})).explanation, HasSubstr("at most 100 jobs"));
}

TEST(Backfill, AJobWithoutALimitMayEndBeforeOneWith) {
  ModelQueue queue(two_pairs());
  queue.submit({.gpus = 1}, 100h);
  queue.submit({.gpus = 2});
  queue.submit({.gpus = 2, .links = Links::Any});
  EXPECT_FALSE(queue.runs(queue.submit({.gpus = 1}, 1h)));
}

TEST(Backfill, AReservationIsForLinkedCards) {
  for (const auto links : {Links::Best, Links::P2p, Links::Any}) {
    ModelQueue queue(two_pairs());
    queue.leave_free({1});
    for (const auto& [job, limit] : {std::pair(1, 600min), {3, 50min}, {4, 60min}})
      queue.running.at(JobId{job}).spec.time_limit = limit;
    const auto pair = queue.submit({.gpus = 2, .links = links});
    EXPECT_EQ(queue.why(pair).expected_start, Time(links == Links::Any ? 50min : 60min));
    EXPECT_EQ(queue.runs(queue.submit({.gpus = 1})), links != Links::Any) << "GPU 1 is no part of the pair";
  }
}

TEST(Backfill, CardsToSettleForAreKeptWhenLinkedOnesAreFarOff) {
  ModelQueue queue(two_pairs());
  queue.leave_free({1});
  for (const auto& [job, limit] : {std::pair(1, 10h), {3, 1h}, {4, 5h}})
    queue.running.at(JobId{job}).spec.time_limit = limit;
  EXPECT_EQ(queue.why(queue.submit({.gpus = 2})).expected_start, Time(2h));
  EXPECT_FALSE(queue.runs(queue.submit({.gpus = 1}, 3h)));
}

TEST(Backfill, OnlyWhatNoEndingJobBringsIsKept) {
  ModelQueue queue(two_pairs());
  queue.submit({.gpus = 4, .cpus = 16, .memory = 60 * gibibyte});
  queue.submit({.gpus = 1, .cpus = 20, .memory = 100 * gibibyte});
  const auto starts = [&](const Request& request) {
    auto copy = queue;
    return copy.runs(copy.submit(request));
  };
  EXPECT_TRUE(starts({.cpus = 12, .memory = 28 * gibibyte}));
  EXPECT_FALSE(starts({.cpus = 13}));
  EXPECT_FALSE(starts({.memory = 29 * gibibyte}));
}

TEST(Promise, ALargeJobIsOvertakenOnlyOnce) {
  ModelQueue queue(two_pairs());
  const auto first = queue.submit({.gpus = 1});
  const auto large = queue.submit({.gpus = 4});
  const auto urgent = [&] {
    const auto job = queue.enqueue({.gpus = 1});
    queue.move_to_front(job);
    queue.step();
    return job;
  };
  const auto second = urgent();
  EXPECT_TRUE(queue.runs(second));
  EXPECT_THAT(queue.why(urgent()).explanation, HasSubstr("has been overtaken once"));
  queue.end(first);
  queue.end(second);
  EXPECT_TRUE(queue.runs(large));
  EXPECT_EQ(queue.promise, std::nullopt);
}

TEST(Promise, NoneIsMadeWhileNothingLiesIdle) {
  ModelQueue queue(two_pairs());
  queue.submit({.gpus = 4});
  queue.submit({.gpus = 1});
  EXPECT_EQ(queue.promise, std::nullopt);
}

TEST(Promise, LapsesWhenItsJobLeavesTheLineOrLosesACard) {
  for (const bool is_cancelled : {true, false}) {
    ModelQueue queue(two_pairs());
    queue.submit({.gpus = 1});
    const auto large = queue.submit({.gpus = 4});
    ASSERT_EQ(queue.promise, Promise{large});
    if (is_cancelled) {
      queue.waiting.clear();
      queue.order.clear();
    } else {
      queue.unavailable[3] = "is lost";
    }
    EXPECT_EQ(queue.step().promise, std::nullopt);
  }
}

TEST(Backfill, AnExpectedStartAllowsForEveryTaskOfAnArray) {
  const std::chrono::hours hour(1);
  ModelQueue queue(two_pairs());
  queue.submit({.gpus = 4}, hour);
  const auto array = queue.enqueue({.gpus = 2}, hour);
  const auto behind = queue.enqueue({.gpus = 1}, hour);
  queue.waiting.at(array).array = {.id = array, .tasks = Indices::of({1, 2, 3, 4, 5, 6})};
  EXPECT_EQ(queue.why(array).expected_start, queue.now + hour);
  EXPECT_EQ(queue.why(behind).expected_start, queue.now + (4 * hour));
}

}  // namespace
}  // namespace gpuq::test
