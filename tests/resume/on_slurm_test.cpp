// Real GROMACS under `--continue` on a real Slurm, whose nodes are all this computer.

#include "resume/water_lab.h"
#include "support/private_slurm.h"

namespace gpuq::test {
namespace {

class ContinuedOnSlurm : public testing::Test {
 protected:
  void SetUp() override {
    GPUQ_NEEDS_SLURM();
    if (lab.lacks_gromacs()) GTEST_SKIP() << "needs GROMACS";
    slurm.emplace(lab, Words{"--set", "KillWait=60"});
    lab.prepare_endless_run();
  }

  // Slurm would keep it waiting for two minutes, and a node refuses it within the second of its requeue.
  void await_requeue_and_hurry(int restarts) const {
    lab.await(fmt::format("squeue -h -j 1 -O State,RestartCnt | xargs | grep -qx 'PENDING {}'", restarts));
    lab.out("scontrol update JobId=1 StartTime=now+2 TimeLimit=120");
  }

  WaterLab lab;
  std::optional<PrivateSlurm> slurm;
};

TEST_F(ContinuedOnSlurm, RunsOnTwoNodesCrossATimeLimitAndSlurmsOwnRequeue) {
  lab.folder.write("runs",
                   fmt::format("{0} -s md -deffnm one; touch after\n{0} -s md -deffnm two; touch after\n",
                               WaterLab::mdrun));
  // The lead leaves the first segment five seconds.
  lab.out("gpuq submit --continue --time 60m --continue-lead 3595s --nodes 2 --gpus 1 gpuq farm runs");
  lab.out("gpuq submit --after 1 -o /dev/null touch after");
  await_requeue_and_hurry(1);
  // On a slow machine they may not have begun by then.
  const int starts = std::stoi(lab.shell("grep -c '^starting mdrun' gpuq-1.out").out);
  lab.await_mdrun(starts + 2);
  lab.out("scontrol requeue 1");
  await_requeue_and_hurry(2);
  lab.await_mdrun(starts + 4);
  EXPECT_THAT(lab.out("squeue -h -j 2 -o %r"), "Dependency\n");

  lab.out("gpuq cancel --wait 1");
  lab.await("! squeue -h -j 1 | grep -q .");
  EXPECT_EQ(lab.state("1"), "cancelled");
  EXPECT_EQ(lab.field("1", "requeues"), "2");
  EXPECT_THAT(lab.output("1"), testing::AllOf(HasSubstr("it neared its time limit of 1h; segment 2"),
                                              HasSubstr("it was requeued; segment 3")));
  EXPECT_FALSE(exists(lab.folder / "after"));
  for (const auto* name : {"one", "two"}) lab.expect_one_trajectory(name);
}

}  // namespace
}  // namespace gpuq::test
