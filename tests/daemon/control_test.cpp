// Requeuing, signals, amendments and tethers.

#include <csignal>

#include "daemon/core_lab.h"
#include "os/socket.h"

namespace gpuq::test {
namespace {

using Control = CoreLab;

TEST_F(Control, AStepThatHasToBeKilledLeavesNoSharedMemory) {
  lab.configure("kill_wait = '1s'");
  const auto step = [&](const std::string& note) {
    const auto id = submit(fmt::format(
        "gpuq srun bash -c 'trap \"\" TERM; echo $OMPI_MCA_btl_sm_backing_directory >{}; sleep 600'", note));
    EXPECT_TRUE(eventually([&] { return lab.read(note).ends_with('\n'); }));
    return std::pair(id, Path(trim(lab.read(note))).parent_path());
  };
  const auto [killed, its_folder] = step("first");
  if (its_folder.empty()) GTEST_SKIP() << "there is no libpmix";
  const auto others_folder = step("second").second;
  ASSERT_TRUE(exists(its_folder));
  act(JobAction::Cancel, killed);
  wait(killed);
  EXPECT_FALSE(exists(its_folder));
  EXPECT_TRUE(exists(others_folder));
}

TEST_F(Control, ARequeuedJobKeepsItsNumberAndItsScratchFolder) {
  lab.configure(fmt::format("scratch = ['{}']", (lab.folder / "scratch").native()));
  auto submission = job("echo run ${AGAIN-first} >>$GPUQ_SCRATCH/log; [[ -v AGAIN ]] || gate");
  submission.payload.variables["AGAIN"] = "{reruns}";
  submission.payload.farewells["requeued"] = "*** JOB {id} REQUEUED ***";
  const auto id = submit(submission);
  lab.await_gate(id);
  EXPECT_TRUE(act(JobAction::RequeueHeld, id));
  ASSERT_TRUE(eventually([&] { return status(id) == "held"; }));
  EXPECT_THAT(lab.read("1.out"), HasSubstr("*** JOB 1 REQUEUED ***\n"));

  act(JobAction::Release, id);
  const auto ended = wait(id);
  EXPECT_EQ(ended.state, JobState::Completed);
  EXPECT_EQ(ended.earlier_runs.size(), 1);
  EXPECT_EQ(lab.read("scratch/1/log"), "run first\nrun 1\n");
}

TEST_F(Control, AStartThatFailsCostsARequeuedJobNeitherItsCheckpointNorAFloodOfMail) {
  const auto post =
      lab.folder.write("post", fmt::format("#!/bin/sh\necho >>{}/mails\n", lab.folder.path().native()));
  lab.configure(fmt::format("scratch = ['{0}/a', '{0}/b']\nmail_command = '{1}'", lab.folder.path().native(),
                            post.native()));
  const auto id = submit("echo step >>$GPUQ_SCRATCH/checkpoint", {.mail = {{.begin = true}}});
  wait(id);
  std::filesystem::remove(lab.folder / "b");
  act(JobAction::Requeue, id);
  ASSERT_TRUE(eventually([&] { return status(id) == "paused"; }));
  std::filesystem::create_directory(lab.folder / "b");
  wait(id);
  EXPECT_EQ(lab.read("a/1/checkpoint"), "step\nstep\n");
  EXPECT_TRUE(eventually([&] { return lab.read("mails").size() >= 2; }));
  EXPECT_EQ(lab.read("mails").size(), 2);
}

TEST_F(Control, ACancellationOverrulesARequeue) {
  const auto id = submit("trap '' TERM; echo >>ran; gate");
  lab.await_gate(id);
  act(JobAction::Requeue, id);
  act(JobAction::Cancel, id);
  EXPECT_FALSE(act(JobAction::Requeue, id));
  lab.let_go(id);
  EXPECT_EQ(wait(id).state, JobState::Cancelled);
  EXPECT_EQ(lab.read("ran"), "\n");
}

TEST_F(Control, OnlyAJobThatAskedRunsAgainAfterAnInterruptionAndNotForEver) {
  const std::string crash = "echo >>ran-$ME; kill -9 $PPID";
  const auto usual = submit(crash);
  const auto willing = submit(crash, {.rerun = Rerun::IfInterrupted});
  const auto never = submit("true", {.rerun = Rerun::Never});
  EXPECT_EQ(wait(usual).state, JobState::Interrupted);
  EXPECT_EQ(wait(willing).state, JobState::Interrupted);
  EXPECT_EQ(lab.read("ran-" + usual).size(), 1);
  EXPECT_EQ(lab.read("ran-" + willing).size(), 6);
  wait(never);
  EXPECT_FALSE(act(JobAction::Requeue, never));
}

TEST_F(Control, ASignalReachesOnlyItsTarget) {
  const auto id = submit(R"(
    (trap 'echo child $signal >>got' USR1 USR2; signal=any; : >ready; while :; do sleep 0.05; done) &
    trap 'echo shell USR1 >>got' USR1; trap 'echo shell USR2 >>got' USR2
    until [ -e ready ]; do sleep 0.01; done; gate)");
  lab.await_gate(id);
  queue->signal({SIGKILL, SignalTarget::Steps}, {JobId{1}});
  queue->signal({SIGUSR1, SignalTarget::Shell}, {JobId{1}});
  ASSERT_TRUE(eventually([&] { return lab.read("got") == "shell USR1\n"; }));
  queue->signal({SIGUSR2, SignalTarget::Everything}, {JobId{1}});
  EXPECT_TRUE(eventually([&] { return lab.shell("sort got").out == "child any\nshell USR1\nshell USR2\n"; }));
}

TEST_F(Control, AJobIsWarnedBeforeItsTimeIsUp) {
  const auto id =
      submit("trap 'exit 0' USR1; gate",
             {.time_limit = Seconds(6000), .time_warning = {{{SIGUSR1, SignalTarget::Shell}, Seconds(598)}}});
  lab.await_gate(id);
  queue->amend({.time_limit = Seconds(600)}, {JobId{1}});
  const auto ended = wait(id);
  EXPECT_EQ(ended.state, JobState::Completed);
  EXPECT_GE(ended.outcome->ended - *ended.started, Seconds(2));
}

TEST_F(Control, ARunningJobsTimeLimitCanChangeButNotItsStart) {
  const auto id = submit("gate", {.time_limit = Seconds(600)});
  lab.await_gate(id);
  EXPECT_EQ(queue->amend({.not_before = current_time()}, {JobId{1}}).size(), 1);
  queue->amend({.name = "renamed", .time_limit = Seconds(1)}, {JobId{1}});
  const auto ended = wait(id);
  EXPECT_EQ(ended.state, JobState::TimedOut);
  EXPECT_EQ(ended.spec.name, "renamed");
}

TEST_F(Control, AJobEndsWithTheCommandThatItIsTetheredTo) {
  auto command = os::listen_at(lab.folder / "tether");
  const JobSpec tethered{.request = {.gpus = 4}, .tether = lab.folder / "tether"};
  const auto runs = submit("gate", tethered);
  const auto waits = submit("touch ran", tethered);
  restart_daemon();
  EXPECT_EQ(status(runs), "running");
  EXPECT_FALSE(act(JobAction::Requeue, runs));
  command.close();
  EXPECT_EQ(wait(runs).state, JobState::Cancelled);
  EXPECT_FALSE(wait(waits).started);
}

TEST_F(Control, AJobReadsItsInputFile) {
  lab.folder.write("in-1", "coordinates");
  wait(submit("cat", {.input = "in-{id}"}));
  EXPECT_EQ(lab.read("1.out"), "coordinates");
}

}  // namespace
}  // namespace gpuq::test
