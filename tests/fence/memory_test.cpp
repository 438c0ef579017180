#include "fence/fenced_lab.h"
#include "supervisor/memory_fence.h"

namespace gpuq::test {
namespace {

// Too brief for the supervisor's own looks.
const std::string take_200m = "dd if=/dev/zero of=/dev/null bs=200M count=1";

class FencedMemory : public testing::Test {
 protected:
  void SetUp() override {
    if (!may_use_controller("memory")) GTEST_SKIP() << "this needs root, or a delegated memory controller";
    lab.start_daemon(R"(fences = ["memory"])");
  }

  FencedLab lab;
};

TEST_F(FencedMemory, AKillIsReportedEvenIfOnlyAChildDiedAndTheScriptSucceeded) {
  const auto job = lab.submit({"--memory=64M"}, take_200m + "; exit 0");
  EXPECT_NE(lab.wait(job), 0);
  EXPECT_EQ(lab.state(job), "out-of-memory");
  EXPECT_THAT(lab.output(job), HasSubstr("the memory limit of 64M that it asked for, and the kernel killed"));
  EXPECT_EQ(lab.gpuq({"sacct", "-nPX", "-j", job, "-o", "State,ExitCode"}).out, "OUT_OF_MEMORY|0:125\n");
  EXPECT_THAT(lab.gpuq({"bjobs", "-l", job}).out, HasSubstr("TERM_MEMLIMIT"));
  EXPECT_THAT(lab.gpuq({"report", job}).out, HasSubstr("ran out of memory"));
}

TEST_F(FencedMemory, TheRestOfTheJobIsEndedAndOthersGoOn) {
  const auto other = lab.start({"--memory=400M"}, take_200m);
  const auto job = lab.submit_gated({"--memory=64M"}, take_200m);
  lab.wait(job);
  EXPECT_EQ(lab.state(job), "out-of-memory");
  lab.let_go(other);
  EXPECT_EQ(lab.wait(other), 0);
}

TEST_F(FencedMemory, AnotherSigkillIsNoLackOfMemory) {
  const auto job = lab.submit({"--memory=64M"}, "kill -KILL $$");
  lab.wait(job);
  EXPECT_EQ(lab.state(job), "failed");
}

TEST_F(FencedMemory, ALimitTooSmallToStartInEndsTheJobAndNotTheQueue) {
  const auto job = lab.submit_gated({"--memory=4K"});
  lab.wait(job);
  EXPECT_EQ(lab.state(job), "out-of-memory");
}

TEST_F(FencedMemory, AJobWithoutALimitMayTakeNearlyAllAndIsTheFirstToGo) {
  const auto job = lab.start({}, take_200m + " 2>/dev/null && cat /proc/self/oom_score_adj");
  EXPECT_EQ(lab.output(job), "500\n");
  std::string limit;
  for (const auto& group : lab.cgroups_of(job)) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"})
      limit += os::try_read_file(group / file).value_or("");
  }
  const Bytes installed = Bytes{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  EXPECT_THAT(std::stoll(limit), AllOf(testing::Lt(installed), testing::Gt(installed / 10 * 9)));
}

TEST(MemoryCeiling, LeavesTheSystemASixteenthUpTo8G) {
  EXPECT_EQ(memory_ceiling(16 * gibibyte), 15 * gibibyte);
  EXPECT_EQ(memory_ceiling(1024 * gibibyte), 1016 * gibibyte);
}

}  // namespace
}  // namespace gpuq::test
