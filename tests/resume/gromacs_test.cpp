// Real GROMACS under `--continue`, on one machine.

#include <csignal>

#include "resume/water_lab.h"

namespace gpuq::test {
namespace {

using testing::AllOf;

class ContinuedGromacs : public testing::Test {
 protected:
  void SetUp() override {
    if (lab.lacks_gromacs()) GTEST_SKIP() << "needs GROMACS";
  }

  void submit_endless_run(const std::string& flags = "") const {
    lab.prepare_endless_run();
    lab.out(fmt::format("gpuq submit --continue {} -deffnm md {}", WaterLab::mdrun, flags));
  }

  // Makes the limit all but as short as the lead, and gives the next segment its time back.
  void bring_on_time_limit() const {
    lab.out("gpuq scontrol update JobId=1 TimeLimit=60");
    lab.await("ls $GPUQ_HOME/stages/*/stop-*");
    lab.out("gpuq scontrol update JobId=1 TimeLimit=120");
  }

  void expect_refusal_after(const std::string& damage, const std::string& cause) const {
    lab.out(damage);
    const auto results = lab.out("cksum md.*");
    lab.out("gpuq release 1 || gpuq scontrol requeue 1");
    EXPECT_EQ(lab.wait("1"), 1);
    EXPECT_THAT(lab.out("gpuq why 1"), HasSubstr(cause));
    EXPECT_THAT(lab.out("tail -1 gpuq-1.out"), HasSubstr(cause));
    EXPECT_EQ(lab.out("cksum md.*"), results);
  }

  WaterLab lab;
};

TEST_F(ContinuedGromacs, AScriptOfSeveralStagesCrossesThreeTimeLimitsAndEndsOnce) {
  Pace pace(lab.folder / "pace");
  lab.configure(
      fmt::format("mail_command = ['sh', '-c', 'grep ^Subject >>{}']", (lab.folder / "mail").native()));
  lab.folder.write("md.sh", fmt::format(R"(#!/bin/bash
#SBATCH --time=120 --output=job.out --mail-type=ALL
#GPUQ --continue --continue-lead 3599s
trap 'echo trap >>after' TERM
echo top $GPUQ_SEGMENT
{0} -f em.mdp -o em.tpr
{1} -deffnm em
{0} -f md.mdp -o md.tpr
{1} -s md -deffnm warm -nsteps 20
{1} -deffnm md -nsteps 1500 -maxh 0.0000001 \
  -v -stepout 1 2>pace
echo analysis >>after
)",
                                        WaterLab::grompp, WaterLab::mdrun));
  lab.out("gpuq sbatch md.sh; gpuq submit --after 1 -o /dev/null -- sh -c 'echo dependant >>after'");
  for (int segment = 1; segment <= 3; ++segment) {
    ASSERT_TRUE(pace.await_start(segment)) << lab.read("job.out");
    EXPECT_EQ(lab.read("after"), "");
    bring_on_time_limit();
  }
  ASSERT_TRUE(pace.await_start(4)) << lab.read("job.out");
  ASSERT_TRUE(pace.run_until([&] { return !lab.read("after").empty(); })) << lab.read("job.out");
  EXPECT_EQ(lab.wait("1"), 0);
  EXPECT_EQ(lab.wait("2"), 0);

  EXPECT_EQ(lab.read("after"), "analysis\ndependant\n");
  EXPECT_EQ(lab.saved_step(), 1500);
  lab.expect_one_trajectory();
  EXPECT_EQ(pace.times_seen("Received the second"), 0);
  EXPECT_EQ(pace.times_seen("Writing final coordinates"), 1);
  EXPECT_THAT(lab.out("grep ^top job.out | xargs"), testing::StartsWith("top 1 top 2 top 3 top 4"));
  EXPECT_EQ(lab.out("grep -c '^Finished mdrun' em.log warm.log | xargs"), "em.log:1 warm.log:1\n");
  EXPECT_THAT(lab.read("job.out"),
              AllOf(HasSubstr("it neared its time limit of 1h; segment 2"), Not(HasSubstr("CANCELLED"))));
  lab.await("grep -q ended mail");
  EXPECT_EQ(lab.out("grep -c . mail"), "2\n") << lab.read("mail");
}

TEST_F(ContinuedGromacs, ARunIsSavedAndResumedAfterAllOfGpuqIsKilled) {
  lab.prepare_endless_run();
  lab.submit({"--continue"},
             fmt::format("echo $PPID >supervisor; gpuq launch {} -deffnm md; touch after", WaterLab::mdrun));
  lab.await_mdrun(1);
  const auto supervisor = lab.process_in("supervisor");
  kill_now(lab.daemon());
  kill_now(supervisor);
  lab.out("gpuq daemon start");
  lab.await_mdrun(2);
  const auto first_step = lab.saved_step();
  EXPECT_GT(first_step, 0);

  lab.out("gpuq cancel --wait 1");
  EXPECT_EQ(lab.state("1"), "cancelled");
  EXPECT_EQ(lab.field("1", "requeues"), "1");
  EXPECT_GT(lab.saved_step(), first_step);
  EXPECT_FALSE(exists(lab.folder / "after"));
  lab.expect_one_trajectory();
}

TEST_F(ContinuedGromacs, ABadCheckpointStopsTheJobAndLosesNothing) {
  submit_endless_run();
  lab.await_mdrun(1);
  lab.out("gpuq scontrol requeue 1");
  lab.await_mdrun(2);
  lab.end_segment_and_hold();
  expect_refusal_after("truncate -s -100 md.cpt", "md.cpt is damaged");
  expect_refusal_after("rm md.cpt", "md_prev.cpt, holds step");
  expect_refusal_after("mkdir aside; mv md.{xtc,edr,log} aside", "no longer holds what the run had saved");

  lab.out("mv aside/* .; cp md_prev.cpt md.cpt; gpuq scontrol requeue 1");
  lab.await_mdrun(3);
  lab.out("gpuq cancel --wait 1");
  lab.expect_one_trajectory();
}

TEST_F(ContinuedGromacs, AKillBeforeTheFirstCheckpointDoesNotStartTheRunAgain) {
  lab.prepare_endless_run();
  lab.submit({"--continue"},
             fmt::format("echo $PPID >supervisor; echo $$ >run; exec {} -deffnm md", WaterLab::mdrun));
  lab.await("test -s md.xtc");
  const auto run = lab.process_in("run");
  kill_now(lab.daemon());
  kill_now(lab.process_in("supervisor"));
  kill_now(run);
  const auto results = lab.out("cksum md.*");
  EXPECT_EQ(lab.wait("1"), 1);
  EXPECT_THAT(lab.output("1"), HasSubstr("md.cpt is missing"));
  EXPECT_EQ(lab.out("cksum md.*"), results);
}

TEST_F(ContinuedGromacs, AScriptThatSkipsItsUnfinishedRunHasFailed) {
  lab.prepare_endless_run();
  lab.submit({"--continue"}, fmt::format("[ -e md.log ] || {} -deffnm md", WaterLab::mdrun));
  lab.await_mdrun(1);
  lab.out("gpuq scontrol requeue 1");
  EXPECT_EQ(lab.wait("1"), 1);
  EXPECT_THAT(lab.out("gpuq why 1"), HasSubstr("without going back to the unfinished run"));
}

TEST_F(ContinuedGromacs, AnotherRunsCheckpointIsTakenUpOnlyWithCpi) {
  lab.prepare_endless_run();
  lab.out(fmt::format("{} -deffnm md -nsteps 30", WaterLab::mdrun));
  const auto refused = lab.shell(fmt::format("gpuq submit --wait --continue {} -deffnm md", WaterLab::mdrun));
  EXPECT_THAT(refused.err, HasSubstr("md.cpt is left from another run"));

  lab.out(
      fmt::format("gpuq submit --continue {} -deffnm md -cpi -cpo later -nsteps 800000000", WaterLab::mdrun));
  lab.await_mdrun(1);
  lab.out("gpuq scontrol requeue 2");
  lab.await_mdrun(2);
  EXPECT_THAT(lab.output("2"), HasSubstr(fmt::format("from step {} of 800000030", lab.saved_step("later"))));
  lab.out("gpuq cancel --wait 2; cp later.cpt md.cpt");
  lab.expect_one_trajectory();
}

TEST_F(ContinuedGromacs, EachOfAFarmsReplicasGoesOnAndAFinishedOneIsLeftAlone) {
  lab.prepare_endless_run();
  lab.folder.write("runs", fmt::format("{0} -s md -deffnm short -nsteps 20\n"
                                       "gpuq launch {0} -s md -deffnm one && touch after\n"
                                       "{0} -s md -deffnm two; touch after\n",
                                       WaterLab::mdrun));
  lab.out("gpuq submit --continue --gpus 2 gpuq farm runs");
  lab.await_mdrun(3);
  lab.out("gpuq scontrol requeue 1");
  lab.await_mdrun(5);
  lab.end_segment_and_hold();
  EXPECT_FALSE(exists(lab.folder / "after"));
  EXPECT_EQ(lab.out("grep -c '^Started mdrun' short.log one.log two.log | xargs"),
            "short.log:1 one.log:2 two.log:2\n");
  for (const auto* name : {"one", "two"}) lab.expect_one_trajectory(name);
}

TEST_F(ContinuedGromacs, TheRanksOfABareMpirunAreSignalledOnceEach) {
  if (lab.shell("type gmx_mpi mpirun").status != 0) GTEST_SKIP() << "needs gmx_mpi";
  lab.prepare_endless_run();
  lab.out("mkdir a b; cp md.tpr a; cp md.tpr b");
  lab.submit({"--continue", "--cpus=2"},
             "mpirun -np 2 gmx_mpi -quiet mdrun -pin off -deffnm md -multidir a b | tee screen; touch after");
  lab.await_mdrun(2);
  lab.out("gpuq scontrol requeue 1");
  lab.await_mdrun(4);
  lab.end_segment_and_hold();
  EXPECT_FALSE(exists(lab.folder / "after"));
  EXPECT_THAT(lab.output("1"), Not(HasSubstr("Received the second")));
  for (const auto* name : {"a/md", "b/md"}) lab.expect_one_trajectory(name);
}

TEST_F(ContinuedGromacs, ARunThatGpuqCouldNotSeeIsSavedButNotStartedAgain) {
  lab.prepare_endless_run();
  lab.folder.write("inner.sh", fmt::format("#!/bin/sh\n{} -deffnm md\n", WaterLab::mdrun));
  lab.submit({"--continue"}, "gpuq stage true; ./inner.sh");
  lab.await_mdrun(1);
  lab.out("gpuq scontrol requeue 1");
  EXPECT_EQ(lab.wait("1"), 1);
  EXPECT_THAT(lab.out("gpuq why 1"), HasSubstr("Put `gpuq stage` in front"));
  lab.expect_one_trajectory();
}

}  // namespace
}  // namespace gpuq::test
