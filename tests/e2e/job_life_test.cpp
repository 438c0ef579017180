// One job, from its start to the end of its last process.

#include <fmt/format.h>

#include <csignal>

#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

TEST(JobLife, ItsEndIsRecordedAsItWas) {
  const QueueLab lab;
  const auto good = lab.submit({}, "true");
  const auto bad = lab.submit({}, "exit 3");
  const auto crashed = lab.submit({}, "kill -USR1 $$");
  EXPECT_EQ(lab.wait(good), 0);
  EXPECT_EQ(lab.wait(bad), 3);
  EXPECT_EQ(lab.wait(crashed), 128 + SIGUSR1);
  EXPECT_EQ(lab.state(good), "completed");
  EXPECT_EQ(lab.field(bad, "exit_code"), "3");
  EXPECT_EQ(lab.field(crashed, "exit_code"), "null");
  EXPECT_EQ(lab.gpuq({"why", crashed}).out, "Job 3 failed (SIGUSR1).\n");
}

TEST(JobLife, ItRunsAsItWouldHaveInTheSubmittingShell) {
  const QueueLab lab;
  lab.shell("ONLY_FOR_THE_DAEMON=1 gpuq daemon start");
  const auto run = lab.shell(R"(
    mkdir deeper && cd deeper && umask 027 && ulimit -Sn 333 && ulimit -Ss 4444
    report='echo $PWD $(umask) $(ulimit -n) $(ulimit -s) $GREETING $ONLY_FOR_THE_DAEMON; grep SigIgn /proc/self/status'
    export GREETING=hello
    env --default-signal bash -c "$report" >expected
    gpuq submit --wait -o got -- bash -c "$report")");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(lab.read("deeper/got"), HasSubstr("0027 333 4444 hello\n"));
  EXPECT_EQ(lab.read("deeper/got"), lab.read("deeper/expected"));
}

TEST(JobLife, ADetachedProcessThatIgnoresTermIsGoneBeforeItsCardIsReused) {
  const QueueLab lab;
  lab.configure("kill_wait = '1s'");
  const auto job =
      lab.start({"-g4"}, R"(( (setsid bash -c 'trap "" TERM; echo $$ >hidden; exec sleep 600' &) &))");
  const auto hidden = lab.process_in("hidden");
  const auto next = lab.submit({"-g1"}, fmt::format("test ! -e /proc/{}", hidden.pid));
  lab.let_go(job);
  EXPECT_EQ(lab.wait(next), 0);
  EXPECT_EQ(lab.state(job), "completed");
  EXPECT_THAT(lab.output(job), HasSubstr("it left processes running"));
}

TEST(JobLife, AFilterThatOutlivesTheScriptMayFinish) {
  const QueueLab lab;
  const auto job = lab.submit({}, "exec bash -c 'exec > >(sleep 0.3; tee log); echo result'");
  EXPECT_EQ(lab.wait(job), 0);
  EXPECT_EQ(lab.read("log"), "result\n");
  EXPECT_EQ(lab.output(job), "result\n");
}

TEST(JobLife, ProcessesThatKeepForkingAreSweptToo) {
  const QueueLab lab;
  lab.configure("kill_wait = 0");
  lab.folder.write("hop",
                   "#!/bin/sh\ntrap '' TERM\necho >>hops\nsleep 0.01\n[ -e hops ] && setsid ./hop &\n");
  const auto job = lab.start({"-g4"}, "./hop; ./hop");
  const auto next = lab.submit({"-g1"}, "before=$(wc -l <hops); sleep 0.2; test $before = $(wc -l <hops)");
  EXPECT_EQ(lab.gpuq({"cancel", job}).status, 0);
  EXPECT_EQ(lab.wait(next), 0);
}

TEST(JobLife, CancellingLeavesTimeForACheckpoint) {
  const QueueLab lab;
  const auto job = lab.start({"-g1"}, "trap 'sleep 0.2; echo saved >checkpoint; exit 0' TERM");
  EXPECT_EQ(lab.gpuq({"cancel", "--wait", job}).status, 0);
  EXPECT_EQ(lab.read("checkpoint"), "saved\n");
  EXPECT_EQ(lab.state(job), "cancelled");
  EXPECT_EQ(lab.wait(job), 1);
}

TEST(JobLife, NoProcessMissesTheRequestToEndByBeingBornAtThatMoment) {
  const QueueLab lab;
  lab.configure("kill_wait = '2m'");
  const auto job =
      lab.submit({}, "for n in {1..1000}; do (sleep 100; : >missed) & ((n == 20)) && : >forking; done; wait");
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(lab.folder / "forking"); }));
  lab.gpuq({"cancel", "--wait", job});
  EXPECT_FALSE(std::filesystem::exists(lab.folder / "missed"));
}

TEST(JobLife, NorDoesOneWhoseParentHadTheRequestBlocked) {
  const QueueLab lab;
  lab.configure("kill_wait = '2m'");
  const auto job = lab.submit({}, R"sh(exec python3 -c '
import os, signal, time
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
open("blocked", "w")
while not signal.sigpending():
    time.sleep(0.01)
os.fork()
signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
time.sleep(100)
open("missed", "w")')sh");
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(lab.folder / "blocked"); }));
  lab.gpuq({"cancel", "--wait", job});
  EXPECT_FALSE(std::filesystem::exists(lab.folder / "missed"));
}

TEST(JobLife, ACancellationOutlivesTheDaemon) {
  const QueueLab lab;
  const auto job = lab.start({});
  const auto supervisor = lab.supervisor(job);
  os::send_signal(supervisor, SIGSTOP);
  lab.gpuq({"cancel", job});
  kill_now(lab.daemon());
  os::send_signal(supervisor, SIGCONT);
  lab.wait(job);
  EXPECT_EQ(lab.state(job), "cancelled");
}

TEST(JobLife, ItIsStoppedAtItsTimeLimit) {
  const QueueLab lab;
  const auto job = lab.submit({"--time=1s"}, "sleep 600");
  EXPECT_EQ(lab.wait(job), 128 + SIGTERM);
  EXPECT_EQ(lab.state(job), "timeout");
  EXPECT_THAT(lab.output(job), HasSubstr("time limit of 1s"));
}

TEST(JobLife, OnlyAMemoryLimitThatWasAskedForIsEnforced) {
  const QueueLab lab;
  const std::string use_60m = "ballast=$(printf '%60000000s' '')";
  const auto unlimited = lab.start({}, use_60m);
  const auto limited = lab.submit_gated({"--memory=40M"}, use_60m);
  lab.wait(limited);
  EXPECT_EQ(lab.state(limited), "out-of-memory");
  EXPECT_EQ(lab.state(unlimited), "running");
}

TEST(JobLife, AHeldJobIsPassedAndThenGetsItsPlaceBack) {
  const QueueLab lab;
  const auto blocker = lab.start({"-g4"});
  const auto held = lab.submit({"-g4"}, "echo held >>order");
  const auto passes = lab.submit_gated({"-g4"}, "echo passes >>order");
  const auto last = lab.submit({"-g4"}, "echo last >>order");
  EXPECT_EQ(lab.gpuq({"hold", held}).status, 0);
  EXPECT_THAT(lab.gpuq({"why", held}).out, HasSubstr("gpuq release 2"));
  lab.let_go(blocker);
  lab.await_gate(passes);
  EXPECT_THAT(lab.gpuq({"hold", passes}).err, HasSubstr("already running"));
  EXPECT_EQ(lab.gpuq({"release", held}).status, 0);
  lab.let_go(passes);
  lab.wait(last);
  EXPECT_EQ(lab.read("order"), "passes\nheld\nlast\n");
}

TEST(JobLife, AFolderThatHasGoneByItsTurnFailsItWithTheCause) {
  const QueueLab lab;
  lab.folder.write("gone/file", "");
  const auto job = lab.submit({"--hold", "--chdir=gone"}, "true");
  std::filesystem::remove_all(lab.folder / "gone");
  lab.gpuq({"release", job});
  EXPECT_EQ(lab.wait(job), 127);
  EXPECT_THAT(lab.gpuq({"why", job}).out, AllOf(HasSubstr("gone/gpuq-1.out"), HasSubstr("No such file")));
}

TEST(JobLife, ItsSuccessorInheritsNothingOfIt) {
  const QueueLab lab;
  lab.configure(fmt::format("scratch = ['{}']", (lab.folder / "scratch").native()));
  lab.folder.write("second.sh", "#!/bin/bash\nenv >inherited; ls -l /proc/$$/fd/ >descriptors\n");
  lab.folder.write("first.sh", "#!/bin/bash\n#SBATCH --gres=gpu:2\nenv >own\ngpuq submit second.sh\n");
  lab.gpuq({"submit", "--wait", "first.sh"});
  ASSERT_EQ(lab.wait("2"), 0);
  const auto first_token = std::string(trim(lab.shell("sed -n s/^GPUQ_JOB_TOKEN=//p own").out));
  EXPECT_THAT(lab.read("own"), AllOf(HasSubstr("\nSLURM_JOB_ID=1\n"), HasSubstr("\nGPUQ_GPUS=0,1\n")));
  EXPECT_THAT(lab.read("inherited"),
              AllOf(HasSubstr("CUDA_VISIBLE_DEVICES=\n"), HasSubstr("GPUQ_GPUS=\n"), HasSubstr("scratch/2\n"),
                    Not(HasSubstr("SLURM_")), Not(HasSubstr(first_token))));
  EXPECT_THAT(lab.read("descriptors"), Not(HasSubstr(first_token)));
}

TEST(JobLife, ItCanSubmitItsSuccessorAfterTheDaemonHasDied) {
  const QueueLab lab;
  const auto first = lab.start({"-g4"}, "", "gpuq submit -g1 touch successor-ran");
  kill_now(lab.daemon());
  lab.let_go(first);
  // No command from outside: the daemon must be the one that the job asked for, and must outlive the job.
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(lab.folder / "successor-ran"); }));
  EXPECT_EQ(lab.wait(first), 0);
  EXPECT_EQ(lab.field(first, "cause"), "null");
}

}  // namespace
}  // namespace gpuq::test
