// What every back end promises, as a user sees it. Each test runs on gpuq's daemon and on a real Slurm.

#include <csignal>

#include "lsf_site/lsf_user.h"
#include "support/private_slurm.h"

namespace gpuq::test {
namespace {

class Contract : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    if (!GetParam()) return lab.configure("[partitions.gpu-main]\n[partitions.short]\ntime_limit = '8h'");
    GPUQ_NEEDS_SLURM();
    slurm.emplace(lab);
  }

  std::string held_cards() const { return lab.out("gpuq gpus | grep -c allocated || true"); }

  LsfUser lab;
  std::optional<PrivateSlurm> slurm;
};

TEST_P(Contract, AJobGetsItsFolderVariablesAndArgumentsAndGivesItsOutputAndStatus) {
  lab.environment["GREETING"] = "two\nlines, $HOME and 'quotes'";
  lab.out(
      "mkdir 'a b'; printf '#!/bin/bash\necho \"$GREETING|$1|${PWD##*/}|$GPUQ_JOB_ID\"; exit 3\n' >job.sh");
  EXPECT_EQ(lab.out("cd 'a b' && gpuq submit ../job.sh '--x; y'"), "1\n");
  EXPECT_EQ(lab.wait("1"), 3);
  EXPECT_EQ(lab.out("gpuq logs 1"), "two\nlines, $HOME and 'quotes'|--x; y|a b|1\n");
  EXPECT_EQ(lab.state("1"), "failed");
  EXPECT_EQ(lab.out("bjobs -noheader -o 'stat exit_code queue' 1"), "EXIT 3 gpu-main\n");
  EXPECT_EQ(lab.shell("bsub -K -o /dev/null 'kill -USR1 $$'").status, 128 + SIGUSR1);
}

TEST_P(Contract, AJobHoldsItsCardsUntilItsProcessesAreGone) {
  const auto job = lab.start({"--gpus=2"}, "echo $CUDA_VISIBLE_DEVICES >seen; sleep 600 & echo $! >child");
  const auto child = lab.process_in("child");
  EXPECT_EQ(lab.state(job), "running");
  EXPECT_THAT(lab.read("seen"), testing::AnyOf("0,1\n", "2,3\n"));
  EXPECT_THAT(lab.out("bjobs -noheader -o gpu_alloc 1"), testing::EndsWith(':' + lab.read("seen")));
  EXPECT_EQ(held_cards(), "2\n");

  lab.out("gpuq cancel --wait 1");
  EXPECT_FALSE(os::is_alive(child));
  EXPECT_EQ(lab.state(job), "cancelled");
  EXPECT_EQ(held_cards(), "0\n");
  EXPECT_THAT(lab.shell("gpuq cancel 1 99").err,
              testing::AllOf(HasSubstr("job 1 has already finished"), HasSubstr("there is no job 99")));
}

TEST_P(Contract, WaitingJobsSayWhyAndCanBeHeldReleasedAndCancelled) {
  lab.out(
      "bsub -H true; bsub -w 'done(1)' touch second; bsub -w 'exit(1)' true; bsub -b 2099:01:01:0:0 true");
  lab.await_output(R"(gpuq why --json | grep -o '"kind": "[a-z]*' | cut -d'"' -f4 | xargs)",
                   "held dependency dependency begin\n");
  lab.out("gpuq hold 4");
  EXPECT_EQ(lab.out("bjobs -noheader -o stat 1 2 3 4 | xargs"), "PSUSP PEND PEND PSUSP\n");

  lab.out("gpuq release 1");
  EXPECT_EQ(lab.wait("2"), 0);
  EXPECT_TRUE(exists(lab.folder / "second"));
  EXPECT_TRUE(eventually([&] { return lab.field("3", "reason/kind") == "hopeless"; }));
  EXPECT_EQ(lab.out("bkill 0"), "Job <3> is being terminated\nJob <4> is being terminated\n");
  lab.await_states("1 2 3 4", "DONE DONE EXIT EXIT");
  EXPECT_THAT(lab.out("gpuq why 4"), HasSubstr("cancelled before it started"));
  EXPECT_EQ(lab.shell("bjobs").err, "No unfinished job found\n");
}

TEST_P(Contract, AnArraysElementsAreJobsOfTheirOwn) {
  lab.out(
      "bsub -H -J 'scan[1-7:2]%2' -o 'out.%I' 'echo $LSB_JOBID $LSB_JOBINDEX; exit $((LSB_JOBINDEX / 7))'");
  EXPECT_EQ(lab.out("bkill '1[3]'"), "Job <1[3]> is being terminated\n");
  EXPECT_EQ(lab.out("bjobs -noheader -o 'name stat' 1 | xargs"),
            "scan[1] PSUSP scan[3] EXIT scan[5] PSUSP scan[7] PSUSP\n");
  lab.out("bresume 1");
  lab.wait("1");
  EXPECT_EQ(lab.out("bjobs -noheader -o 'jobid stat' 1 | xargs"), "1 DONE 1 EXIT 1 DONE 1 EXIT\n");
  EXPECT_EQ(lab.out("bjobs -noheader -o exit_code '1[7]'"), "1\n");
  EXPECT_EQ(lab.seen("bjobs -A -noheader -w 1"), "1 scan[1-7:2] ann 4 0 2 0 2 0 0 0\n");
  EXPECT_THAT(lab.out("gpuq logs 1_5"), HasSubstr("1 5\n"));
  EXPECT_FALSE(exists(lab.folder / "out.3"));
}

TEST_P(Contract, AnArrayThatHasOnlyPartlyStartedCanBeStoppedSignalledAndKilled) {
  lab.out(
      R"(bsub -J 'a[1-5]%1' -o out 'trap "echo caught >signals" USR1; echo >begun; while :; do sleep 1; done')");
  lab.await_output("cat begun", "\n");
  lab.out("bkill -s USR1 '1[1]'");
  lab.await_output("cat signals", "caught\n");
  lab.out("bstop '1[1]' '1[3]'");
  lab.await_states("1", "USUSP PEND PSUSP PEND PEND");
  lab.out("bresume 1");
  lab.await_states("1", "RUN PEND PEND PEND PEND");

  lab.out("bkill '1[2-5]'; bkill 1");
  lab.await_states("1", "EXIT EXIT EXIT EXIT EXIT");
  EXPECT_EQ(lab.seen("bjobs -A -noheader 1"), "1 a[1-5] ann 5 0 0 0 5 0 0 0\n");
}

TEST_P(Contract, ARunningJobCanBePeekedAtSignalledStoppedAndResumed) {
  const auto job = lab.start({}, "trap 'echo caught' USR1; echo begun");
  EXPECT_EQ(lab.out("bpeek 1"), "<< output from stdout >>\nbegun\n");
  lab.out("bkill -s USR1 1");
  lab.await_output("gpuq logs 1 | grep -c caught", "1\n");

  const auto* process_state = "ps -o state= -p $(cat leader-1) | tr RD S";
  lab.out("bstop 1");
  lab.await_states("1", "USUSP");
  lab.await_output(process_state, "T\n");
  lab.out("bresume 1");
  lab.await_states("1", "RUN");
  lab.let_go(job);
  EXPECT_EQ(lab.wait(job), 0);
}

TEST_P(Contract, NamesAndPathsAreOnlyData) {
  lab.environment["NAME"] = R"(a|b,c; $(touch hit) "d" 'e' %j \ --hold)";
  lab.out(R"(mkdir "$NAME"; cd "$NAME"; gpuq submit --name="$NAME" -- echo done)");
  EXPECT_EQ(lab.wait("1"), 0);
  EXPECT_EQ(lab.field("1", "name"), lab.environment["NAME"]);
  EXPECT_EQ(lab.out("gpuq logs 1"), "done\n");
  EXPECT_EQ(lab.out("find . -name hit"), "");
}

TEST_P(Contract, WhatCanNeverRunIsRefusedAndLeavesNoJob) {
  for (const auto& [line, cause] :
       std::vector<std::pair<std::string, std::string>>{{"bsub -q nowhere true", "nowhere: No such queue"},
                                                        {"bsub -q short -W 9:00 true", "8h"},
                                                        {"bsub -w 'done(99)' true", "No matching job found"},
                                                        {"bsub -gpu num=5 true", "5 GPUs"},
                                                        {"bsub -o missing/out true", "does not exist"},
                                                        {"bjobs 99", "Job <99> is not found"},
                                                        {"bjobs 4294967297", "Job <4294967297> is not found"},
                                                        {"bjobs -q nowhere", "nowhere: No such queue"},
                                                        {"bhosts nowhere", "Bad host name"}})
    EXPECT_THAT(lab.complaint(line), HasSubstr(cause)) << line;
  EXPECT_EQ(lab.shell("bjobs -a").err, "No job found\n");
}

TEST_P(Contract, FinishedJobsAreListedAndAddedUp) {
  lab.out("for i in $(seq 11); do gpuq submit --hold true; done; gpuq cancel --all");
  EXPECT_EQ(lab.wait(lab.submit({"--gpus=2"}, "true")), 0);
  EXPECT_EQ(lab.out("gpuq jobs | tail -n +2 | wc -l; gpuq jobs --all | tail -n +2 | wc -l"), "10\n12\n");
  EXPECT_EQ(lab.out("bjobs -d -noheader -o stat | sort | uniq -c | xargs"), "1 DONE 11 EXIT\n");
  EXPECT_THAT(lab.out("bhist -l 12"), HasSubstr("Done successfully"));
  EXPECT_EQ(lab.json({"usage"}, "/total/runs"), "1");
}

TEST_P(Contract, AJobThatIsRequeuedRunsAgainUnderItsNumber) {
  lab.out("bsub -r -o out 'echo run >>runs; [ $(wc -l <runs) = 2 ] || sleep 600'");
  lab.await_output("cat runs", "run\n");
  lab.out("scontrol requeuehold 1");
  lab.await_states("1", "PSUSP");
  // A node refuses a job within the second in which it was requeued.
  lab.out("scontrol update JobId=1 StartTime=now+2; gpuq release 1");
  EXPECT_EQ(lab.wait("1"), 0);
  EXPECT_EQ(lab.out("gpuq show 1 | grep -c 'Earlier run'"), "1\n");
}

INSTANTIATE_TEST_SUITE_P(Backends, Contract, testing::Bool(),
                         [](const auto& run) { return run.param ? "OnSlurm" : "Local"; });

}  // namespace
}  // namespace gpuq::test
