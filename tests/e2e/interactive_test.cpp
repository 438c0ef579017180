#include <csignal>

#include "support/expect.h"
#include "support/slurm_jobs.h"
#include "support/user_terminal.h"

namespace gpuq::test {
namespace {

constexpr std::string_view ctrl_c = "\x03";
constexpr std::string_view ctrl_z = "\x1a";

// Words that the terminal's echo of this command does not hold.
void expect_status(UserTerminal& terminal, int status) {
  terminal.type("echo status=$? job=${SLURM_JOB_ID-none}\n");
  EXPECT_TRUE(terminal.shows(fmt::format("status={} job=none", status)));
}

os::ProcessId start_client(const SlurmJobs& lab, const std::string& line) {
  lab.shell(line + " >out 2>&1 & echo $! >client.pid");
  return lab.process_in("client.pid");
}

TEST(Interactive, ALinePastedFromAWikiOpensAShellWithTwoCards) {
  const SlurmJobs lab;
  UserTerminal terminal(lab);
  lab.folder.write(
      "line", "srun –time=02:00:00 –nodes=1 –tasks=8 –gres=gpu:2 –partition=gpu-test –mem=1G –pty /bin/bash");
  terminal.type(". ./line\nenv | grep ^CUDA_VIS; srun echo nested | uniq -c; exit 4\n");
  ASSERT_TRUE(terminal.shows("CUDA_VISIBLE_DEVICES=0,1\r\n"));
  ASSERT_TRUE(terminal.shows("8 nested"));
  EXPECT_EQ(lab.wait("1"), 4);
  EXPECT_EQ(lab.state("1"), "failed");
}

TEST(Interactive, AShellHasTheCardsOfAllOfItsTasks) {
  const SlurmJobs lab;
  for (const char* options : {"--gpus-per-task=1", "--gres=gpu:2 --gpu-bind=single:1"}) {
    UserTerminal terminal(lab);
    terminal.type(fmt::format("srun -n2 {} --pty bash\n", options));
    terminal.type(
        "echo cards=$(srun --gpus-per-task=1 printenv GPUQ_GPUS </dev/null | sort -u | wc -l); exit\n");
    EXPECT_TRUE(terminal.shows("cards=2")) << options;
  }
}

TEST(Interactive, AFileOfProgramsIsNamedFromWhereSrunWasTyped) {
  const SlurmJobs lab;
  lab.folder.write("m.conf", "0 sh -c 'basename $PWD'\n");
  EXPECT_EQ(lab.shell("mkdir sub; srun -D sub --multi-prog m.conf").out, "sub\n");
}

TEST(Interactive, StreamsAndStatusAreTheCommands) {
  const SlurmJobs lab;
  const auto run =
      lab.shell("srun -n2 -l --gpus-per-task=1 sh -c 'cat; echo card $GPUQ_GPUS >&2' 2>err | sort", "hi\n");
  EXPECT_EQ(run.out, "0: hi\n1: hi\n");
  EXPECT_EQ(lab.shell("sort err").out, "0: card 0\n1: card 1\n");
  EXPECT_EQ(lab.state("1"), "completed");
  EXPECT_EQ(lab.shell("srun sh -c 'exit 3'").status, 3);
  EXPECT_EQ(lab.shell("srun no-such-program").status, 2);
  EXPECT_EQ(lab.shell("mkdir sub; srun -D sub sh -c 'basename $PWD'").out, "sub\n");
  EXPECT_TRUE(std::filesystem::is_empty(lab.home() / "tethers"));
}

TEST(Interactive, SallocRunsItsCommandInsideTheJob) {
  const SlurmJobs lab;
  const auto run =
      lab.shell("salloc -n2 --gres=gpu:2 sh -c 'echo $CUDA_VISIBLE_DEVICES; srun echo task; exit 3'");
  EXPECT_EQ(run.out, "0,1\ntask\ntask\n");
  EXPECT_EQ(run.err, "salloc: Granted job allocation 1\nsalloc: Relinquishing job allocation 1\n");
  EXPECT_EQ(run.status, 3);
}

TEST(Interactive, WhatCannotRunIsRefusedBeforeItQueues) {
  const SlurmJobs lab;
  EXPECT_THAT(lab.shell("srun --gres=gpu:9 true").err, HasSubstr("Unable to allocate resources"));
  EXPECT_THAT(lab.shell("srun --cpu-bind=corse true").err, HasSubstr("unrecognized --cpu-bind"));
  EXPECT_THAT(lab.shell("srun --jobid=1 --overlap true").err, HasSubstr("not supported outside that job"));
  EXPECT_THAT(lab.shell("srun -n2 --gres=gpu:1 --gpus-per-task=1 true").err, HasSubstr("needs 2 GPUs"));
  EXPECT_THAT(lab.shell("srun -n2").err, HasSubstr("No command given"));
  EXPECT_NE(lab.gpuq({"show", "1"}).status, 0);
}

TEST(Interactive, ItSaysWhyItWaitsAndStartsWhenItCan) {
  const SlurmJobs lab;
  const auto holder = lab.start({"--gpus=4"});
  const auto refused = lab.shell("srun --immediate -G1 true");
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("Requested nodes are busy"));
  EXPECT_EQ(lab.state("2"), "cancelled");

  start_client(lab, "srun -G1 echo at last");
  ASSERT_TRUE(lab.output_shows("srun: job 3 queued and waiting for resources\n"));
  ASSERT_TRUE(lab.output_shows(lab.record("3").wait_reason->explanation));
  lab.gpuq({"daemon", "stop"});
  lab.let_go(holder);
  EXPECT_TRUE(lab.output_shows("srun: job 3 has been allocated resources\nat last\n"));
  EXPECT_EQ(lab.wait("3"), 0);
}

TEST(Interactive, CtrlCWithdrawsAWaitingJob) {
  const SlurmJobs lab;
  UserTerminal terminal(lab);
  terminal.type("salloc --hold\n");
  ASSERT_TRUE(terminal.shows("salloc: Pending job allocation 1"));
  terminal.type(ctrl_c);
  ASSERT_TRUE(terminal.shows("salloc: Job allocation 1 has been revoked."));
  expect_status(terminal, 1);
  EXPECT_EQ(lab.state("1"), "cancelled");
}

TEST(Interactive, AKilledClientsWaitingJobIsCancelled) {
  const SlurmJobs lab;
  const auto client = start_client(lab, "srun --hold true");
  ASSERT_TRUE(lab.output_shows("queued"));
  kill_now(client);
  EXPECT_TRUE(eventually([&] { return lab.state("1") == "cancelled"; }));
}

TEST(Interactive, AKilledClientsJobEndsEvenWithoutADaemon) {
  const SlurmJobs lab;
  const auto client = start_client(lab, "srun -G1 sh -c 'echo $$ >task.pid; exec sleep 600'");
  const auto task = lab.process_in("task.pid");
  kill_now(lab.daemon());
  kill_now(client);
  EXPECT_TRUE(eventually([&] { return !os::is_alive(task); }));
  lab.wait("1");
  EXPECT_EQ(lab.state("1"), "cancelled");
}

TEST(Interactive, TheClientTellsOfACancellation) {
  const SlurmJobs lab;
  lab.shell("(srun sh -c 'echo began; exec sleep 600'; echo status $?) >out 2>&1 &");
  ASSERT_TRUE(lab.output_shows("began"));
  lab.gpuq({"cancel", "1"});
  EXPECT_TRUE(lab.output_shows("srun: error: job 1: it was cancelled\nstatus 143\n")) << lab.read("out");
}

TEST(Interactive, CtrlCReachesTasksThatHaveNoTerminal) {
  const SlurmJobs lab;
  UserTerminal terminal(lab);
  terminal.type("srun sh -c 'read word; echo got-$word; exec sleep 600'\nit\n");
  ASSERT_TRUE(terminal.shows("got-it"));
  terminal.type(ctrl_c);
  ASSERT_TRUE(terminal.shows("task 0: Interrupt"));
  ASSERT_TRUE(terminal.shows("bash-"));
  expect_status(terminal, 130);
}

// A command line that opens a shell in a new job.
class JobShell : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    terminal.type(fmt::format("stty -g >before; PS1='inner> ' {} bash --norc\n", GetParam()));
    ASSERT_TRUE(terminal.shows("\ninner> "));
  }

  void expect_terminal_restored() {
    terminal.type("stty -g >after; echo saved-$?\n");
    ASSERT_TRUE(terminal.shows("saved-0"));
    EXPECT_EQ(lab.read("after"), lab.read("before"));
  }

  SlurmJobs lab;
  UserTerminal terminal{lab};
};

TEST_P(JobShell, FollowsTheWindowsSize) {
  terminal.type(
      "stty size; sh -c 'echo watching-$?; "
      "while [ \"$(stty size)\" = \"24 80\" ]; do sleep 0.02; done'; stty size\n");
  ASSERT_TRUE(terminal.shows("24 80\r\nwatching-0"));
  terminal.resize(50, 132);
  EXPECT_TRUE(terminal.shows("50 132\r\n"));
}

TEST_P(JobShell, HasJobControlAndLeavesTheTerminalAsItWas) {
  terminal.type("sh -c 'echo began-$?; exec sleep 600'\n");
  ASSERT_TRUE(terminal.shows("began-0"));
  terminal.type(ctrl_z);
  ASSERT_TRUE(terminal.shows("Stopped"));
  terminal.type("kill -9 %1; wait; sh -c 'echo began-$?; exec sleep 600'\n");
  ASSERT_TRUE(terminal.shows("began-0"));
  terminal.type(ctrl_c);
  ASSERT_TRUE(terminal.shows("inner> "));
  terminal.type("echo status=$? job=$SLURM_JOB_ID; exit 0\n");
  ASSERT_TRUE(terminal.shows("status=130 job=1"));
  ASSERT_TRUE(terminal.shows("bash-"));
  expect_status(terminal, 0);
  expect_terminal_restored();
  EXPECT_EQ(lab.state("1"), "completed");
}

TEST_P(JobShell, IsCancelledWhenTheUsersTerminalGoes) {
  terminal.type("sleep 600 & echo $! >sleeper.pid\n");
  const auto sleeper = lab.process_in("sleeper.pid");
  terminal.hang_up();
  lab.wait("1");
  EXPECT_EQ(lab.state("1"), "cancelled");
  EXPECT_FALSE(os::is_alive(sleeper));
}

TEST_P(JobShell, EndsWithItsJobOnceItsProgramsHaveSavedTheirWork) {
  lab.folder.write("run", R"(#!/bin/bash
      trap 'until [ -e disk-is-ready ]; do sleep 0.02; done; echo saved >checkpoint; exit' TERM
      echo began; sleep 600 & wait)");
  terminal.type("trap 'echo hung up >parting' EXIT; ./run\n");
  ASSERT_TRUE(terminal.shows("began"));
  lab.gpuq({"cancel", "1"});
  lab.folder.write("disk-is-ready", "");
  ASSERT_TRUE(terminal.shows("Job allocation 1 has been revoked"));
  EXPECT_EQ(lab.read("checkpoint"), "saved\n");
  EXPECT_EQ(lab.read("parting"), "hung up\n") << "SIGKILL would have run no trap";
}

INSTANTIATE_TEST_SUITE_P(Interactive, JobShell, testing::Values("srun --pty", "salloc", "salloc srun --pty"));

// In a script, since an interactive shell would mend the terminal itself.
TEST(Interactive, ATerminatedClientRestoresTheTerminal) {
  const SlurmJobs lab;
  UserTerminal terminal(lab);
  lab.folder.write("session", R"(#!/bin/sh
      stty -g >before
      sh -c 'echo $$ >client.pid; exec srun --pty sh -c "echo began; exec sleep 600"'
      stty -g >after; echo all done)");
  terminal.type("./session\n");
  ASSERT_TRUE(terminal.shows("began"));
  os::send_signal(lab.process_in("client.pid"), SIGTERM);
  ASSERT_TRUE(terminal.shows("all done"));
  EXPECT_EQ(lab.read("after"), lab.read("before"));
  EXPECT_EQ(lab.state("1"), "cancelled");
}

}  // namespace
}  // namespace gpuq::test
