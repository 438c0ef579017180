#include <csignal>

#include "support/expect.h"
#include "support/slurm_jobs.h"

namespace gpuq::test {
namespace {

using testing::ContainsRegex;

TEST(Steps, ABareStepStartsAllOfTheJobsTasksOnAllOfItsCards) {
  const SlurmJobs lab;
  EXPECT_EQ(lab.batch("-n3 --gres=gpu:2",
                      "srun true; srun -l sh -c 'echo $SLURM_STEP_ID $SLURM_PROCID/$SLURM_NTASKS "
                      "$CUDA_VISIBLE_DEVICES' | sort"),
            "0: 1 0/3 0,1\n1: 1 1/3 0,1\n2: 1 2/3 0,1\n");
}

TEST(Steps, WorkInAJobThatDidNotComeFromSbatch) {
  const SlurmJobs lab;
  const auto job = lab.submit({"--cpus=2"}, "srun -n2 printenv SLURM_JOB_ID");
  ASSERT_EQ(lab.wait(job), 0);
  EXPECT_EQ(lab.output(job), "1\n1\n");
}

TEST(Steps, TasksSeeTheCardsThatTheOptionsGiveThem) {
  const SlurmJobs lab;
  const std::string show = "show() { srun -l \"$@\" printenv CUDA_VISIBLE_DEVICES | sort | xargs; }\n";
  EXPECT_EQ(lab.batch("-n4 --gres=gpu:4", show + R"(
                show -n2 --gpus-per-task=2
                show --gpus=2 --ntasks-per-gpu=2
                show -n3 --gpu-bind=map_gpu:3,1
                show --gpu-bind=single:2
                show -n2 --gpu-bind=per_task:1
                show -n1 --gres=none)"),
            "0: 0,1 1: 2,3\n0: 0 1: 0 2: 1 3: 1\n0: 3 1: 1 2: 3\n0: 0 1: 0 2: 1 3: 1\n0: 0 1: 1\n0:\n");
  EXPECT_EQ(lab.batch("-n2 --gpus-per-task=1", show + "show"), "0: 0 1: 1\n");
}

TEST(Steps, TasksWithACountOfCpusHaveTheirOwn) {
  const SlurmJobs lab;
  EXPECT_EQ(lab.batch("-n2 -c2",
                      "srun -c2 printenv GPUQ_CPUS | tr ,- '\\n' | sort -u | wc -l\n"
                      "srun -c2 printenv GPUQ_CPU_COUNT; srun printenv GPUQ_CPU_COUNT"),
            "4\n2\n2\n4\n4\n");
}

TEST(Steps, BackgroundStepsGetDifferentCardsAndQueueWhenAllAreBusy) {
  const SlurmJobs lab;
  lab.start_batch("-n1 --gres=gpu:2", R"(
      for name in a b c; do
        srun --gres=gpu:1 sh -c 'echo $0 >>on-$CUDA_VISIBLE_DEVICES
                                 until [ -e free-$CUDA_VISIBLE_DEVICES ]; do sleep 0.02; done' $name &
      done
      wait)");
  ASSERT_TRUE(eventually([&] { return lab.read("on-0").size() == 2 && lab.read("on-1").size() == 2; }));
  ASSERT_TRUE(lab.output_shows("step creation temporarily disabled"));
  lab.folder.write("free-1", "");
  ASSERT_TRUE(eventually([&] { return lab.read("on-1").size() == 4; }));
  lab.folder.write("free-0", "");
  EXPECT_EQ(lab.wait("1"), 0);
  EXPECT_EQ(lab.shell("sort on-0 on-1 | xargs").out, "a b c\n");
}

TEST(Steps, AFarmNeverPutsTwoStepsOnOneCardOrGivesTwoOneNumber) {
  const SlurmJobs lab;
  EXPECT_EQ(lab.batch("--gres=gpu:3", R"(
                for _ in $(seq 24); do
                  srun -Q --gres=gpu:1 sh -c 'mkdir $GPUQ_GPUS && echo $SLURM_STEP_ID && rmdir $GPUQ_GPUS' &
                done | sort -un | sed -n '1p;$p;$=')"),
            "0\n23\n24\n");
}

TEST(Steps, OverlapSharesAndImmediateGivesUp) {
  const SlurmJobs lab;
  EXPECT_THAT(
      lab.batch("--gres=gpu:1", R"(
                  mkfifo began
                  srun -G1 sh -c 'echo >began; exec sleep 600' & read <began
                  srun -G1 --overlap printenv CUDA_VISIBLE_DEVICES
                  srun -G1 --immediate true; echo $?
                  kill $!; wait)"),
      ContainsRegex("^0\nsrun: error: Unable to create step for job 1: Requested nodes are busy.*\n1\n"));
}

TEST(Steps, AStepInATaskSharesOutThatTasksCards) {
  const SlurmJobs lab;
  EXPECT_EQ(lab.batch("-n2 --gres=gpu:4",
                      "srun -l --gpus-per-task=2 srun -n1 --gres=gpu:1 printenv GPUQ_GPUS | sort"),
            "0: 0\n1: 2\n");
}

// Each step stays until the other has started.
TEST(Steps, NoTwoGetOneCardHoweverTheyAskForIt) {
  const SlurmJobs lab;
  lab.folder.write("meet",
                   "#!/bin/sh\necho $GPUQ_GPUS >>met\nuntil [ $(wc -l <met) = 2 ]; do sleep 0.02; done\n");
  EXPECT_EQ(lab.batch("--gres=gpu:2", R"(
                pair() { srun -n1 $1 ./meet & srun -n1 ${2:-$1} ./meet; wait; sort met | xargs; rm met; }
                pair 'srun -n1 --gres=gpu:1'
                pair 'srun -n1 srun -n1 --gres=gpu:1' --gres=gpu:1
                pair '--overlap --gres=gpu:2 srun -n1 --gres=gpu:1'
                pair --gpu-bind=single:1
                pair --gpu-bind=map_gpu:1 --gpu-bind=map_gpu:0
                export -f pair; srun --gres=gpu:2 bash -c "pair 'srun -n1 --gres=gpu:1'")"),
            "0 1\n0 1\n0 1\n0 1\n0 1\n0 1\n");
}

TEST(Steps, AMappedCardIsTaken) {
  EXPECT_EQ(SlurmJobs().batch("--gres=gpu:2", R"(
                mkfifo began end
                srun --gpu-bind=map_gpu:0 sh -c 'echo >began; read _ <end' & read <began
                srun -G1 printenv GPUQ_GPUS
                srun --gpu-bind=map_gpu:0 --immediate true 2>/dev/null; echo status $?
                echo >end; wait)"),
            "1\nstatus 1\n");
}

TEST(Steps, AWaitingStepHoldsUpNoneThatFits) {
  EXPECT_EQ(SlurmJobs().batch("--gres=gpu:2", R"(
                mkfifo began-a began-b end-a end-b
                for name in a b; do srun -G1 sh -c 'echo >began-$0; read _ <end-$0' $name & read <began-$name; done
                queue() { srun -G$1 echo $1 cards 2>said-$1 & until [ -s said-$1 ]; do sleep 0.02; done; }
                queue 2; queue 1
                echo >end-b; wait $!; echo >end-a; wait)"),
            "1 cards\n2 cards\n");
}

TEST(Steps, CpusForEachGpuCountTheCardsThatTheStepSees) {
  EXPECT_EQ(
      SlurmJobs().batch("--gres=gpu:2 --cpus-per-gpu=4", R"(
                srun --cpus-per-gpu=4 printenv GPUQ_CPU_COUNT
                srun -n1 --exclusive --gres=gpu:1 printenv GPUQ_CPU_COUNT
                srun --gpu-bind=single:1 --cpus-per-gpu=3 printenv GPUQ_CPU_COUNT
                srun --cpus-per-gpu=8 -c2 printenv GPUQ_CPU_COUNT)"),
      "8\n4\n3\nsrun: notice: --cpus-per-task=2 replaces the earlier request for 8 CPUs for each GPU\n2\n");
}

TEST(Steps, WholeTakesEveryCpu) {
  EXPECT_EQ(
      SlurmJobs().batch(
          "-n8", "for other in -c1 --exclusive; do srun -n1 --whole $other printenv GPUQ_CPU_COUNT; done"),
      "8\n8\n");
}

TEST(Steps, MemoryForEachCpuOrGpuCountsAllThatTheStepHas) {
  const SlurmJobs lab;
  lab.batch("-c8 --gres=gpu:2", R"(
      for options in --mem-per-cpu=2M '--mem-per-cpu=2M -c3' '--mem-per-cpu=3M --exclusive' --mem-per-gpu=5M; do
        srun $options bash -c 'hoard=$(head -c 40M /dev/zero | tr "\0" x); sleep 600; true'
      done)");
  EXPECT_EQ(lab.shell("grep -o 'limit of [0-9]*M' out | cut -d' ' -f3 | xargs").out, "16M 6M 24M 10M\n");
}

class KilledStep : public testing::TestWithParam<const char*> {};

// The stray has left its task's session, ignores SIGTERM and has closed every descriptor.
TEST_P(KilledStep, LeavesNothingOnTheCardThatTheNextStepGets) {
  const SlurmJobs lab;
  lab.folder.write("stray", R"(#!/bin/bash
      trap '' TERM
      for fd in /proc/$$/fd/1??; do eval "exec ${fd##*/}>&-"; done
      echo $$ >stray.pid
      exec sleep 600)");
  lab.start_batch("--gres=gpu:1", R"(
      srun -G1 sh -c 'echo $PPID >shepherd.pid; setsid ./stray & wait' & echo $! >srun.pid
      until [ -s stray.pid ]; do sleep 0.02; done
      srun -G1 sh -c 'grep -s "^State:.[RSD]" /proc/$(cat stray.pid)/status || echo the card is clear')");
  ASSERT_TRUE(lab.output_shows("temporarily disabled"));
  kill_now(lab.process_in(GetParam()));
  EXPECT_EQ(lab.wait("1"), 0);
  EXPECT_THAT(lab.read("out"), HasSubstr("the card is clear\n"));
}
INSTANTIATE_TEST_SUITE_P(Steps, KilledStep, testing::Values("srun.pid", "shepherd.pid"));

TEST(Steps, WhatTasksLeaveRunningEndsWithTheStep) {
  const SlurmJobs lab;
  EXPECT_EQ(
      lab.batch("", "srun sh -c 'sleep 600 & echo $! >pid'; test -e /proc/$(cat pid); echo $?"),
      "srun: warning: the tasks left processes running, which were ended; a task must `wait` for them\n1\n");
}

TEST(Steps, AFilterThatOutlivesItsTaskMayFinish) {
  EXPECT_EQ(SlurmJobs().batch("", "srun bash -c 'seq 1000 > >(sleep 0.3; wc -l >count)'; cat count"),
            "1000\n");
}

TEST(Steps, OneThatSurvivesASigtermToItsJobIsStillWatched) {
  const SlurmJobs lab;
  lab.folder.write("task", R"(#!/bin/bash
      trap 'heard=1' TERM; echo ready $SLURM_PROCID
      until [ $heard ]; do sleep 0.02; done
      [ $SLURM_PROCID = 0 ] && exit 3
      exec sleep 600)");
  lab.start_batch("-n2", "trap : TERM; srun -K ./task; echo went on");
  ASSERT_TRUE(lab.output_shows("ready 0") && lab.output_shows("ready 1"));
  ASSERT_EQ(lab.shell("scancel -f -s TERM 1").status, 0);
  ASSERT_TRUE(lab.output_shows("went on"));
  EXPECT_EQ(lab.wait("1"), 0);
  EXPECT_EQ(lab.record("1").steps.at(0).outcome->cause, "task 0 failed");
}

TEST(Steps, TheExitStatusIsTheHighestOfTheTasks) {
  const SlurmJobs lab;
  const auto out = lab.batch("-n3", R"(
      srun sh -c 'exit $((SLURM_PROCID == 1 ? 5 : 2))'; echo "= $?"
      srun -n1 sh -c 'kill -USR1 $$'; echo "= $?"
      srun -n1 no-such-program; echo "= $?"
      srun -K sh -c '[ $SLURM_PROCID = 0 ] && exit 3; exec sleep 600'; echo "= $?")");
  EXPECT_EQ(lab.shell("grep = out | grep -v StepId | xargs").out, "= 5 = 138 = 2 = 143\n");
  EXPECT_THAT(out, HasSubstr(": task 1: Exited with exit code 5\n"));
  EXPECT_THAT(out, HasSubstr("execve(): no-such-program: No such file or directory\n"));
  EXPECT_THAT(out, HasSubstr("Terminating StepId=1.3: task 0 failed\n"));
}

TEST(Steps, AreOnRecord) {
  const SlurmJobs lab;
  lab.batch("-n2 --gres=gpu:2", "srun -J first -G1 true; srun -n1 false");
  const auto steps = lab.record("1").steps;
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(steps[0].name, "first");
  EXPECT_EQ(steps[0].tasks, 2);
  EXPECT_THAT(steps[0].gpus, ElementsAre(0));
  EXPECT_EQ(steps[0].outcome->state, JobState::Completed);
  EXPECT_EQ(steps[1].name, "false");
  EXPECT_EQ(steps[1].outcome->exit_code, 1);
}

TEST(Steps, WhatCannotRunIsRefusedWithTheCause) {
  const SlurmJobs lab;
  const auto out = lab.batch("-n2 --gres=gpu:1", R"(
      for options in -n3 --gres=gpu:2 -N2 '-o absent/file' '-D absent' --jobid=9 --mpi=cray --cpu-bind=corse \
          --gpu-bind=map_gpu:1 '-O -n5000'; do
        srun $options touch ran; echo $? >>statuses
      done)");
  EXPECT_EQ(lab.shell("sort -u statuses").out, "1\n");
  EXPECT_FALSE(std::filesystem::exists(lab.folder / "ran"));
  for (const char* cause :
       {"More processors requested than permitted", "asks for 2 GPUs, but has 1", "Only allocated 1 nodes",
        "absent/file: No such file", "cannot enter", "--jobid=9 is not supported", "invalid MPI type 'cray'",
        "\"corse\"", "numbered 0 to 0", "at most 4096 tasks"})
    EXPECT_THAT(out, HasSubstr(cause));
}

TEST(Steps, AnOptionOfWholeJobsGetsANotice) {
  EXPECT_EQ(SlurmJobs().batch("", "srun --cpu-bind=q -p other true"),
            "srun: notice: --partition has no effect: it is for a whole job, not a step\n");
}

TEST(Steps, EachTaskCanHaveItsOwnFiles) {
  const SlurmJobs lab;
  lab.folder.write("in-0", "zero\n");
  lab.folder.write("in-1", "one\n");
  EXPECT_EQ(lab.batch("-n2 -J md --array=7", R"(
                srun -i in-%t -o %x_%A_%a_%s_%2t.out -e %J.err sh -c 'cat; echo oops >&2'
                srun -o both echo old; srun -l -o both printf new; srun -n1 --open-mode=append -o both echo more
                srun -o 1 printenv SLURM_PROCID; srun -o none echo hidden)"),
            "1\n");
  EXPECT_EQ(lab.read("md_1_7_0_00.out"), "zero\n");
  EXPECT_EQ(lab.read("md_1_7_0_01.out"), "one\n");
  EXPECT_EQ(lab.read("1.0.err"), "oops\noops\n");
  EXPECT_EQ(lab.shell("sort both").out, "0: new\n1: new\nmore\n");
}

TEST(Steps, EveryTaskGetsAllOfTheInputEvenIfOneNeverReads) {
  const SlurmJobs lab;
  EXPECT_EQ(lab.batch("-n3", R"(
                seq 300000 | srun sh -c 'if [ $SLURM_PROCID = 2 ]; then until [ -e read-0 -a -e read-1 ]; do sleep 0.02; done
                                         else wc -l; touch read-$SLURM_PROCID; fi'
                echo secret | srun -l -i 1 cat)"),
            "300000\n300000\n1: secret\n");
}

TEST(Steps, ATaskThatDoesNotReadHoldsUpNoInputForGood) {
  EXPECT_EQ(SlurmJobs().batch("-n3", R"(
                head -c 100M /dev/zero | srun sh -c 'if [ $SLURM_PROCID = 0 ]; then wc -c; touch read
                                                     else until [ -e read ]; do sleep 0.1; done; fi' 2>said
                grep -c -v 'input of tasks\? [12].* cut short.*-i0' said; test -s said && echo warned)"),
            "104857600\n0\nwarned\n");
}

TEST(Steps, ATaskThatIsFarBehindButReadsGetsAllOfTheInput) {
  EXPECT_EQ(SlurmJobs().batch("-n2",
                              "seq 10000000 | cksum >sum; seq 10000000 | srun sh -c 'sleep $SLURM_PROCID; "
                              "cksum | cmp - sum && echo same'"),
            "same\nsame\n");
}

TEST(Steps, NamingTheJobsOwnOutputErasesNothing) {
  EXPECT_EQ(SlurmJobs().batch("", "echo one; srun -o /dev/stdout echo two; srun -e /dev/stderr echo three"),
            "one\ntwo\nthree\n");
}

TEST(Steps, LinesStayWholeAndNoneIsLostToASlowReader) {
  const SlurmJobs lab;
  EXPECT_EQ(lab.batch("-n4", "srun sh -c 'yes abcdefghijklm | head -n 50000' | uniq -c | xargs"),
            "200000 abcdefghijklm\n");
}

TEST(Steps, TasksEndWhenTheirReaderDoes) {
  EXPECT_EQ(SlurmJobs().batch("-n2", "srun yes 2>/dev/null | head -n1"), "y\n");
}

TEST(Steps, OutputThatCannotBeWrittenFailsTheStep) {
  EXPECT_EQ(SlurmJobs().batch("-n2", "srun -o /dev/full echo result; echo $?"),
            "srun: error: output for /dev/full was lost: No space left on device\n1\n");
}

TEST(Steps, AFileCanNameEachTasksProgram) {
  const SlurmJobs lab;
  lab.folder.write("programs", "# Roles\r\n0 echo 'the boss'\r\n\r\n* echo worker %o is task %t\r\n");
  lab.folder.write("short", "0 true\n");
  const auto out = lab.batch("-n3", "srun --multi-prog programs | sort; srun --multi-prog short");
  EXPECT_THAT(out, HasSubstr("the boss\nworker 0 is task 1\nworker 1 is task 2\n"));
  EXPECT_THAT(out, HasSubstr("short has no program for task 1"));
}

TEST(Steps, AMemoryLimitEndsOnlyTheStep) {
  const auto out = SlurmJobs().batch("", R"(
      srun --mem=20M bash -c 'hoard=$(head -c 60M /dev/zero | tr "\0" x); sleep 600; true'; echo "went on after $?")");
  EXPECT_THAT(out, HasSubstr("over the limit of 20"));
  EXPECT_THAT(out, HasSubstr("went on after 143\n"));
}

// The last signal is handled after any repeat of the others would have been.
constexpr std::string_view signal_logger = R"(#!/bin/bash
    trap 'echo TERM >>heard' TERM
    trap 'echo USR1 >>heard' USR1
    trap 'echo INT >>heard' INT
    trap 'exit 0' USR2
    echo $$ >task.pid
    mkfifo never
    while :; do read -t 0.02 <>never; done)";

TEST(Steps, ATaskHearsEachSignalOnce) {
  const SlurmJobs lab;
  lab.folder.write("logger", signal_logger);
  lab.start_batch("", "srun ./logger & echo $! >srun.pid; wait");
  const auto task = lab.process_in("task.pid");
  const auto srun = lab.process_in("srun.pid");
  const auto hears = [&](std::string_view all) {
    return eventually([&] { return lab.read("heard") == all; });
  };
  os::send_signal(srun, SIGINT);
  ASSERT_TRUE(hears("INT\n"));
  lab.backend()->signal({SIGUSR1, SignalTarget::Steps}, {JobId{1}});
  ASSERT_TRUE(hears("INT\nUSR1\n"));
  lab.gpuq({"cancel", "1"});
  ASSERT_TRUE(hears("INT\nUSR1\nTERM\n"));
  os::send_signal(srun, SIGUSR2);
  lab.wait("1");
  EXPECT_FALSE(os::is_alive(task));
  EXPECT_EQ(lab.read("heard"), "INT\nUSR1\nTERM\n");
  EXPECT_EQ(lab.record("1").steps.at(0).outcome->state, JobState::Cancelled);
}

TEST(Steps, AJobSubmittedFromATaskIsNoPartOfItsStep) {
  const SlurmJobs lab;
  lab.batch("-n2", "srun sh -c '[ $SLURM_PROCID = 1 ] || sbatch -W -o inner --wrap=env'");
  ASSERT_THAT(lab.read("inner"), HasSubstr("SLURM_JOB_ID=2\n"));
  EXPECT_THAT(lab.read("inner"), Not(ContainsRegex("PMI|STEP")));
}

}  // namespace
}  // namespace gpuq::test
