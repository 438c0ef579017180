#include "schedule/model.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

// How many of forty one-CPU jobs start.
int flood(ModelQueue& queue) {
  for (int i = 0; i < 40; ++i) queue.enqueue({.cpus = 1});
  return static_cast<int>(queue.step().starts.size());
}

TEST(CoreReserve, FollowsTheMachineAndTheSettings) {
  struct Case {
    int cores;
    std::optional<int> setting;
    int cpu_jobs;
  };
  for (const auto& [cores, setting, cpu_jobs] : {Case{16, {}, 8},
                                                 {6, {}, 2},
                                                 {4, {}, 1},
                                                 {2, {}, 1},
                                                 {70, {}, 38},
                                                 {16, 0, 16},
                                                 {16, 3, 4},
                                                 {16, 99, 1}}) {
    ModelQueue queue(two_pairs(cores));
    queue.policy.reserve.cores = setting;
    EXPECT_EQ(flood(queue), cpu_jobs) << cores << " cores";
  }
}

TEST(CoreReserve, LeavesEveryCardNearCoresBehindAnyNumberOfCpuJobs) {
  ModelQueue queue(two_pairs());
  for (int i = 0; i < 1000; ++i) queue.enqueue({.cpus = 1 + i % 2});
  for (int card = 0; card < 4; ++card) {
    const auto job = queue.submit({.gpus = 1, .cpus = 4});
    ASSERT_TRUE(queue.runs(job));
    EXPECT_THAT(queue.notices(job), IsEmpty());
  }
}

TEST(CoreReserve, IsOnlyForCardsThatAreFreeAndUsable) {
  ModelQueue queue(two_pairs());
  queue.unavailable[3] = "is drained";
  queue.submit({.gpus = 2});
  EXPECT_EQ(flood(queue), 16 - 2 - 2);
}

TEST(CoreReserve, KeepsMemoryAndSaysSo) {
  ModelQueue queue(two_pairs());
  queue.submit({.memory = 100 * gibibyte});
  const auto job = queue.submit({.memory = 5 * gibibyte});
  EXPECT_EQ(
      queue.why(job).explanation,
      "The machine has 28G of memory free, but keeps memory back for 4 free GPUs, so that jobs with GPUs "
      "can start (see `reserve` in gpuq.toml). The rest is reserved for job 1.");
  queue.policy.reserve.memory = 5 * gibibyte;
  queue.step();
  EXPECT_TRUE(queue.runs(job));
}

TEST(CoreReserve, YieldsToAJobThatNeedsTheWholeMachine) {
  ModelQueue queue(two_pairs());
  const auto running = queue.submit({.gpus = 1});
  const auto whole = queue.submit({.cpus = 32});
  EXPECT_FALSE(queue.runs(queue.submit({.gpus = 1})));
  queue.end(running);
  EXPECT_TRUE(queue.runs(whole));
}

TEST(CoreReserve, YieldsToOneJobAtATimeWhenGpuJobsHaveTheRest) {
  ModelQueue queue(two_pairs());
  queue.submit({.gpus = 1, .cpus = 24});
  EXPECT_EQ(flood(queue), 1);
}

TEST(CoreReserve, AGpuJobThatNeedsMoreDoesNotWaitForAllCpuJobsAheadOfIt) {
  ModelQueue queue(two_pairs());
  flood(queue);
  const auto hungry = queue.submit({.gpus = 1, .cpus = 20});
  int ends = 0;
  for (; !queue.runs(hungry); ++ends) queue.end(queue.running.begin()->first);
  EXPECT_EQ(ends, 3) << "one CPU job takes its turn, and then two cores are gathered";
}

}  // namespace
}  // namespace gpuq::test
