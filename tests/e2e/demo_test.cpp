// examples/demo, with real GROMACS runs cut short.

#include "support/expect.h"
#include "support/fake_gpus.h"
#include "support/lab.h"

namespace gpuq::test {
namespace {

using testing::ContainsRegex;

class Demo : public testing::Test {
 protected:
  void SetUp() override {
    if (lab.shell("command -v gmx && command -v jq").status != 0) GTEST_SKIP() << "needs gmx and jq";
    lab.environment["DEMO"] = source_path("examples/demo");
    lab.environment["DEMO_STEPS"] = "20";
    lab.environment["TMPDIR"] = temporary.path();
  }

  // Every process that the demo starts inherits its GPUQ_HOME.
  void expect_nothing_left() const {
    const auto* const marked = R"(grep -lsF "GPUQ_HOME=$TMPDIR/" /proc/[0-9]*/environ)";
    EXPECT_TRUE(eventually([&] { return lab.shell(marked).out.empty(); }));
    EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
  }

  TempFolder temporary;
  Lab lab;
};

TEST_F(Demo, RunsSixJobsOnTheDemoMachineWhereThereIsNoGpu) {
  const FakeGpus none(lab, 0);
  const auto run = lab.shell(R"("$DEMO" "my runs")");
  ASSERT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_THAT(run.out, HasSubstr("4 GPUs are simulated"));
  EXPECT_THAT(run.out, ContainsRegex(R"(water-3 +slurm +completed +(0,1|2,3) \(P2P\))"));
  for (int job = 1; job <= 6; ++job) {
    const auto name = "water-" + std::to_string(job);
    const auto speed =
        lab.shell("awk '/^Performance:/ { printf \"%.1f\", $2 }' */" + name + "/water.log").out;
    EXPECT_THAT(run.out, ContainsRegex(fmt::format("{} +(slurm|lsf) +completed [^\n]* {} \\(CPU-only\\)",
                                                   name, speed)));
  }
  EXPECT_THAT(run.out, ContainsRegex("Job 1 \\(water-1\\): GROMACS [^ ]+ finished at [0-9.]+ ns/day"));
  EXPECT_THAT(lab.read("my runs/report.html"), HasSubstr("water-1"));
  expect_nothing_left();
}

TEST_F(Demo, MakesDoWithOneCard) {
  const FakeGpus one(lab, 1);
  const auto run = lab.shell(R"("$DEMO" runs)");
  ASSERT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_THAT(run.out, HasSubstr("this one, with its real GPUs"));
  EXPECT_THAT(run.out, HasSubstr("There is only one GPU"));
  EXPECT_THAT(run.out, ContainsRegex("water-3 +slurm +completed +0 "));
}

TEST_F(Demo, SaysWhyWhenEveryCardIsInUse) {
  FakeGpus one(lab, 1);
  one.add_process(0, 1);
  const auto run = lab.shell(R"("$DEMO" runs)");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out, HasSubstr("GPU 0 is in use"));
  EXPECT_THAT(run.out, HasSubstr("GPUQ_MACHINE=demo"));
  expect_nothing_left();
}

TEST_F(Demo, LeavesNothingRunningAfterCtrlC) {
  // Job control gives the demo a process group, as a terminal would.
  const auto run = lab.shell(R"(set -m
      DEMO_STEPS=100000000 "$DEMO" runs >out &
      until grep -qs 'job 6 waits' out && grep -qs Step runs/water-1/water.log; do
        kill -0 $! || exit
        sleep 0.1
      done
      kill -INT -- -$!
      wait $!)");
  EXPECT_EQ(run.status, 130) << run.err;
  expect_nothing_left();
}

TEST_F(Demo, LeavesAnExistingFolderAlone) {
  lab.folder.write("runs/mine", "results");
  const auto run = lab.shell(R"("$DEMO" runs)");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("exists already"));
  EXPECT_EQ(lab.shell("ls runs").out, "mine\n");
}

}  // namespace
}  // namespace gpuq::test
