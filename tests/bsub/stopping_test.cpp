#include <thread>

#include "backend/local.h"
#include "bsub/lsf_lab.h"

namespace gpuq::test {
namespace {

bool is_stopped(os::ProcessId process) {
  return os::read_file(fmt::format("/proc/{}/status", process.pid)).find("T (stopped)") != std::string::npos;
}

constexpr const char* noting_signals = R"sh(#!/bin/bash
trap 'echo INT' INT
trap 'echo USR2' USR2
trap 'echo TERM; exit 9' TERM
echo $$ >pid
while :; do sleep 0.05; done 2>/dev/null
)sh";

TEST(BsubEnding, BkillSendsSigintAndSaysSoInTheReport) {
  const QueueLab lab;
  const auto job = bsub(lab, {"echo $$ >pid; exec sleep 600"});
  lab.process_in("pid");
  lab.gpuq({"bkill", job});
  EXPECT_EQ(lab.wait(job), 130);
  EXPECT_THAT(lab.read("out.1"),
              HasSubstr("\nTERM_OWNER: job killed by owner.\nExited with exit code 130.\n"));
}

// Starts a script, and returns once it has written its pid. Its time limit is an hour and a second.
std::string start_script(const QueueLab& lab, const std::string& script, Words options = {}) {
  lab.folder.write("job.sh", script + "\n#GPUQ --time=3601s\n");
  options.emplace_back("job.sh");
  auto job = bsub(lab, options);
  lab.process_in("pid");
  return job;
}

// A limit that was short from the start could pass before a busy machine had let the script set its traps.
void shorten_limit(const QueueLab& lab, const std::string& job, int minutes = 60) {
  const auto run = lab.gpuq({"scontrol", "update", "JobId=" + job, fmt::format("TimeLimit-={}", minutes)});
  ASSERT_EQ(run.status, 0) << run.err;
}

TEST(BsubEnding, TheRunLimitSendsSigusr2AndAfterTheGraceSigterm) {
  const QueueLab lab;
  lab.configure("[lsf]\nrun_limit_grace = '1s'");
  const auto job = start_script(lab, noting_signals);
  shorten_limit(lab, job);
  EXPECT_EQ(lab.wait(job), 9);
  EXPECT_THAT(output_in(lab, "out.1"), testing::EndsWith("\nUSR2\nTERM\n"));
}

// Like GROMACS, the engine saves its work on SIGTERM and knows no SIGUSR2.
void expect_checkpoint_at_the_limit(const QueueLab& lab, const std::string& command) {
  lab.folder.write("engine", R"sh(#!/bin/sh
trap 'sleep 0.2; echo saved >checkpoint; exit' TERM
echo $$ >pid
while :; do sleep 0.05; done
)sh");
  const auto job = start_script(lab, "#!/bin/sh\n" + command + "\necho next stage");
  shorten_limit(lab, job);
  EXPECT_EQ(lab.wait(job), 140);
  EXPECT_EQ(lab.read("checkpoint"), "saved\n");
  EXPECT_THAT(output_in(lab, "out.1"), testing::Not(HasSubstr("next stage")));
  EXPECT_THAT(lab.read("out.1"),
              HasSubstr("\nTERM_RUNLIMIT: job killed after reaching LSF run time limit.\n"));
}

TEST(BsubEnding, AtTheRunLimitAProgramThatExpectsOnlySigtermGetsToSaveItsWork) {
  expect_checkpoint_at_the_limit(QueueLab(), "./engine");
}

// As a shell has while it starts a command.
TEST(BsubEnding, SoDoesOneThatHasEverySignalBlockedJustThen) {
  const QueueLab lab;
  lab.folder.write("masked", R"py(
import os, pathlib, signal, time
signal.signal(signal.SIGTERM, lambda *_: pathlib.Path("checkpoint").write_text("saved\n"))
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
pathlib.Path("pid").write_text(f"{os.getpid()}\n")
while not signal.sigpending() & {signal.SIGTERM, signal.SIGUSR2}:
    time.sleep(0.01)
signal.pthread_sigmask(signal.SIG_SETMASK, [])
)py");
  expect_checkpoint_at_the_limit(lab, "python3 masked");
}

TEST(BsubEnding, SoDoesOneUnderMpirun) {
  QueueLab lab;
  if (lab.shell("command -v mpirun").status != 0) GTEST_SKIP() << "needs mpirun";
  lab.environment.insert({{"OMPI_ALLOW_RUN_AS_ROOT", "1"}, {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}});
  expect_checkpoint_at_the_limit(lab, "mpirun -n 1 ./engine");
}

TEST(BsubEnding, AWarningComesBeforeTheLimitAndWithNoGraceNoSigusr2) {
  const QueueLab lab;
  lab.configure("[lsf]\nrun_limit_grace = '0'");
  const auto job = start_script(lab, noting_signals, {"-wa", "INT", "-wt", "30"});
  shorten_limit(lab, job, 30);
  ASSERT_TRUE(eventually([&] { return lab.read("out.1") == "INT\n"; }));
  shorten_limit(lab, job, 30);
  EXPECT_EQ(lab.wait(job), 9);
  EXPECT_THAT(output_in(lab, "out.1"), testing::MatchesRegex("INT\n[^\n]*time limit[^\n]*\nTERM\n"));
}

TEST(BsubEnding, BkillCutsTheRunLimitsGraceShort) {
  const QueueLab lab;
  const auto job = start_script(lab, noting_signals);
  shorten_limit(lab, job);
  ASSERT_TRUE(eventually([&] { return lab.read("out.1").ends_with("USR2\n"); }));
  lab.gpuq({"bkill", job});
  EXPECT_EQ(lab.wait(job), 9);
}

TEST(Suspension, StopsEveryProcessKeepsTheCardsAndOutlastsTheDaemon) {
  const QueueLab lab;
  const auto job = lab.start({"--gpus", "4"}, "setsid sleep 600 & echo $! >child", "kill $(<child)");
  const auto next = lab.submit({"--gpus", "1"}, "true");
  const auto child = lab.process_in("child");
  const auto leader = lab.leader(job);
  EXPECT_EQ(lab.gpuq({"bstop", job}).status, 0);
  ASSERT_TRUE(eventually([&] { return is_stopped(leader) && is_stopped(child); }));

  kill_now(lab.daemon());
  EXPECT_EQ(lab.field(job, "suspended"), "true");
  EXPECT_THAT(lab.gpuq({"jobs", job}).out, HasSubstr("suspended"));
  EXPECT_EQ(lab.gpuq({"squeue", "-h", "-o", "%i %t", "-S", "i"}).out, "1 S\n2 PD\n");
  EXPECT_TRUE(is_stopped(child));

  EXPECT_EQ(lab.gpuq({"scontrol", "resume", job}).status, 0);
  EXPECT_TRUE(eventually([&] { return !is_stopped(child); }));
  lab.let_go(job);
  EXPECT_EQ(lab.wait(job), 0);
  EXPECT_EQ(lab.wait(next), 0);
}

TEST(Suspension, TheTimeLimitStandsStill) {
  const QueueLab lab;
  const auto began = current_time();
  const auto job = lab.start({"--time", "1h"});
  lab.gpuq({"bstop", job});
  ASSERT_TRUE(eventually([&] { return is_stopped(lab.leader(job)); }));
  const auto ran = lab.field(job, "run_seconds");
  // Longer than it has run, however slow the machine.
  const auto limit = std::chrono::ceil<Seconds>(current_time() - began) + Seconds(1);
  local_backend({.state = lab.home(), .is_private = true})->amend({.time_limit = limit}, {JobId{1}});
  std::this_thread::sleep_for(limit);
  EXPECT_EQ(lab.field(job, "run_seconds"), ran);
  EXPECT_TRUE(is_stopped(lab.leader(job)));

  lab.gpuq({"bresume", job});
  lab.wait(job);
  EXPECT_EQ(lab.state(job), "timeout");
}

TEST(Suspension, AStoppedJobStillGetsToSaveItsWorkWhenCancelled) {
  const QueueLab lab;
  const auto job = lab.submit({}, noting_signals);
  const auto leader = lab.process_in("pid");
  lab.gpuq({"scontrol", "suspend", job});
  ASSERT_TRUE(eventually([&] { return is_stopped(leader); }));
  lab.gpuq({"cancel", job});
  EXPECT_EQ(lab.wait(job), 9);
  EXPECT_EQ(lab.gpuq({"scontrol", "suspend", job}).err, "Job has already finished for job 1\n");
}

}  // namespace
}  // namespace gpuq::test
