// The agent, started as Slurm would start it. Only squeue and scontrol are stand-ins.

#include <unistd.h>

#include <csignal>

#include "backend/slurm/job_folder.h"
#include "config/settings.h"
#include "job/history.h"
#include "os/process.h"
#include "os/spawn.h"
#include "support/expect.h"
#include "support/fake_gpus.h"

namespace gpuq::test {
namespace {

// The loop's own status is that of its last sleep, which a signal may have ended.
constexpr std::string_view stay_until_let_go = "touch ready; until [ -e go ]; do sleep 0.05; done; exit 0\n";

class Agent : public testing::Test {
 protected:
  Agent() {
    lab.folder.write("bin/squeue", "#!/bin/sh\ncat \"${0%/*}/standing\"\n");
    lab.folder.write("bin/scontrol", "#!/bin/sh\necho 'KillWait = 600 sec'\n");
    slurm_says("RUNNING|0|1:00|None");
    lab.environment["PATH"].insert(0, (lab.folder / "bin:").native());
    submission.spec = {.folder = lab.folder.path(), .output = {"out.{id}"}};
    submission.payload.closing_report.passages = {{"report: {exit_status}\n"}};
  }
  ~Agent() override {
    lab.folder.write("go", "");
    if (agent != 0) finish();
  }

  void slurm_says(const std::string& fields) const {
    lab.folder.write("bin/standing", "7|" + fields + "|\n");
  }

  void stage(const std::string& script) {
    submission.payload.script = "#!/bin/bash\n" + script;
    submission.payload.environment = lab.environment;
    folder.stage(submission, {}, settings);
  }

  void start() {
    auto environment = lab.environment;
    environment.insert(slurm.begin(), slurm.end());
    agent = os::spawn({.program = build_path("bin/gpuq"),
                       .arguments = {"gpuq", "agent", folder.path()},
                       .descriptors = {{2, 2}},
                       .environment = environment});
  }

  void start_until_ready(const std::string& script) {
    stage(script + '\n' + std::string(stay_until_let_go));
    start();
    ASSERT_TRUE(eventually([&] { return exists(lab.folder / "ready"); }));
  }

  int finish() { return os::wait_for(std::exchange(agent, 0)); }

  // The agent has a process group of its own, as a batch script has.
  void signal_all(int signal) const { kill(-agent, signal); }

  JobRecord record(int task = 0) const { return folder.run(task).value().job; }

  Lab lab;
  cluster::JobFolder folder{lab.folder / "requests/it's one"};
  Submission submission;
  Settings settings;
  os::Environment slurm{{"SLURM_JOB_ID", "7"},
                        {"SLURMD_NODENAME", "n2"},
                        {"SLURM_JOB_NODELIST", "n2"},
                        {"SLURM_CPUS_ON_NODE", "4"},
                        {"TMPDIR", lab.folder.path()}};
  pid_t agent = 0;
};

TEST_F(Agent, RunsATaskWithItsCardsAndScratchAndLeavesItsOutcome) {
  slurm.insert({{"SLURM_JOB_GPUS", "2,3"},
                {"CUDA_VISIBLE_DEVICES", "2,3"},
                {"SLURM_ARRAY_JOB_ID", "5"},
                {"SLURM_ARRAY_TASK_ID", "2"}});
  submission.array = Indices::of({1, 2});
  settings.scratch = {lab.folder / "bin"};
  lab.folder.write("out.7", "from another day\n");
  stage("echo $GPUQ_GPUS $GPUQ_CPU_COUNT $GPUQ_ARRAY_ID $GPUQ_ARRAY_TASK; touch $GPUQ_SCRATCH/kept; exit 3");
  start();
  EXPECT_EQ(finish(), 3);
  EXPECT_EQ(lab.read("out.7"),
            "gpuq: notice: Slurm gave this job GPUs 2,3 of n2 (simulated Tesla K20m), linked by P2P\n"
            "2,3 4 5 2\nreport: 3\n");
  const auto job = record(2);
  EXPECT_EQ(label_of(job), "5_2");
  EXPECT_EQ(job.state, JobState::Failed);
  EXPECT_EQ(job.outcome.value().exit_code, 3);
  EXPECT_THAT(job.scratch, ElementsAre(lab.folder / "bin/7"));
  EXPECT_EQ(lab.shell("ls -d gpuq-job-*; find requests/* -perm /077").out, "");
}

TEST_F(Agent, EndsByTheSignalThatEndedTheScript) {
  stage("kill -USR1 $$");
  start();
  EXPECT_EQ(finish(), 128 + SIGUSR1);
  EXPECT_EQ(record().outcome.value().signal, SIGUSR1);
}

TEST_F(Agent, PassesOnOnlyTheSignalsThatTheScriptHasNotHad) {
  start_until_ready(
      "trap 'echo one >>heard' USR1; trap 'echo two >>heard' USR2; trap 'echo term >>heard' TERM");
  signal_all(SIGUSR1);
  ASSERT_TRUE(eventually([&] { return lab.read("heard") == "one\n"; }));
  kill(agent, SIGUSR2);
  ASSERT_TRUE(eventually([&] { return lab.read("heard").ends_with("two\n"); }));
  signal_all(SIGTERM);  // Slurm says that the job still runs.
  ASSERT_TRUE(eventually([&] { return lab.read("heard").ends_with("term\n"); }));
  lab.folder.write("go", "");
  EXPECT_EQ(finish(), 0);
  EXPECT_EQ(lab.read("heard"), "one\ntwo\nterm\n");
  EXPECT_EQ(record().state, JobState::Completed);
}

TEST_F(Agent, RecordsSlurmsReasonAtOnceAndSendsNoSecondSigterm) {
  start_until_ready("trap 'echo term >>heard' TERM");
  slurm_says("COMPLETING|0|INVALID|TimeLimit");
  signal_all(SIGTERM);
  ASSERT_TRUE(eventually([&] { return record().state == JobState::TimedOut; }));
  lab.folder.write("go", "");
  finish();
  EXPECT_EQ(lab.read("heard"), "term\n");
  EXPECT_THAT(lab.read("out.7"), testing::AllOf(HasSubstr("gpuq: job 7: it reached its time limit\n"),
                                                testing::EndsWith("report: 1\n")));
}

TEST_F(Agent, SendsLsfsSignalOnceSlurmAgreesThatTimeIsUp) {
  submission.spec.time_limit = Seconds(1);
  submission.payload.stop_signals["timeout"] = {{SIGUSR2, Seconds(600)}};
  slurm_says("RUNNING|0|0:02|None");
  start_until_ready("trap 'echo saved; exit 0' USR2");
  slurm_says("RUNNING|0|INVALID|None");
  EXPECT_EQ(finish(), 1);
  EXPECT_THAT(lab.read("out.7"), HasSubstr("saved\n"));
  EXPECT_EQ(record().state, JobState::TimedOut);
}

TEST_F(Agent, ARequeuedJobGetsItsScratchBackAndALaterJobRemovesIt) {
  settings.scratch = {lab.folder / "bin"};
  settings.scratch_keep = Seconds(1);
  start_until_ready("cat $GPUQ_SCRATCH/state 2>/dev/null; echo checkpoint >$GPUQ_SCRATCH/state");
  slurm_says("COMPLETING|1|1:00|None");
  signal_all(SIGTERM);
  finish();
  EXPECT_EQ(record().requeue_as, JobState::Waiting);
  EXPECT_THAT(lab.read("out.7"), Not(HasSubstr("report")));

  lab.folder.write("go", "");
  slurm["SLURM_RESTART_COUNT"] = "1";
  start();
  EXPECT_EQ(finish(), 0);
  EXPECT_EQ(lab.read("out.7"), "checkpoint\nreport: 0\n");
  EXPECT_EQ(record().earlier_runs.size(), 1);

  folder = cluster::JobFolder(lab.folder / "requests/next");
  slurm["SLURM_JOB_ID"] = "8";
  stage("");
  EXPECT_TRUE(eventually([&] {
    start();
    return finish() == 0 && !exists(lab.folder / "bin/7");
  }));
}

TEST_F(Agent, SamplesRealCardsIntoTheFolderAndActsOnIdleOnes) {
  FakeGpus gpus(lab);
  slurm.insert({{"SLURM_JOB_GPUS", "0"}, {"CUDA_VISIBLE_DEVICES", std::to_string(gpus.cuda_index(0))}});
  settings.sample_interval = Seconds(1);
  settings.idle = {.warn_after = Seconds(1), .cancel_after = Seconds(1)};
  stage(std::string(stay_until_let_go));
  start();
  EXPECT_NE(finish(), 0);
  EXPECT_THAT(lab.read("out.7"),
              HasSubstr("(NVIDIA GeForce RTX 3090); only CUDA_VISIBLE_DEVICES keeps it off"));
  const auto run = folder.run(0).value();
  EXPECT_THAT(run.job.allocation.value().gpu_uuids, ElementsAre(gpus.uuid(0)));
  EXPECT_EQ(run.job.state, JobState::Cancelled);
  EXPECT_THAT(run.job.outcome.value().cause, HasSubstr("idle"));
  EXPECT_EQ(run.job.summary.value().cards.at(0).utilisation, 0);
  EXPECT_TRUE(folder.history(run.job.token).value().complete);
}

TEST_F(Agent, WhatTheNodeLacksIsNamed) {
  settings.scratch = {lab.folder / "absent"};
  stage("");
  start();
  EXPECT_EQ(finish(), 1);
  EXPECT_THAT(record().outcome.value().cause, HasSubstr("cannot create the scratch folder"));

  const auto run = lab.shell("cp requests/*/batch .; rm -r requests; SLURMD_NODENAME=n2 sh batch");
  EXPECT_EQ(run.status, 127);
  EXPECT_THAT(run.err, HasSubstr("n2 cannot see " + folder.path().native() + ". Set slurm.folder"));
}

TEST_F(Agent, AJobThatCannotListItsScratchStillSucceeds) {
  settings.scratch = {lab.folder / "bin"};
  stage("touch $GPUQ_SCRATCH/kept");
  lab.folder.write("requests/.scratch", "");
  start();
  EXPECT_EQ(finish(), 0);
}

TEST_F(Agent, NoJobIsStagedInAnotherUsersFolder) {
  create_directory(lab.folder / "requests");
  if (geteuid() != 0 || chown((lab.folder / "requests").c_str(), 1, 1) != 0) GTEST_SKIP() << "needs root";
  EXPECT_THAT([&] { stage(""); }, fails_with("requests is another user's", "slurm.folder"));
}

// A job may wait in Slurm while gpuq is upgraded. These files must never be made afresh.
TEST_F(Agent, AFolderOfTheFirstFormatStillRunsAndIsRead) {
  for (const std::string name : {"job", "orders", "runs/1"}) {
    auto text = os::read_file(source_path("tests/node/data/format-1/" + name));
    const std::string_view placeholder = "/home/ann";
    if (const auto at = text.find(placeholder); at != std::string::npos)
      text.replace(at, placeholder.size(), lab.folder.path().native());
    lab.folder.write("requests/it's one/" + name, text);
  }
  const auto done = record(1);
  EXPECT_EQ(label_of(done), "25_1");
  EXPECT_EQ(done.outcome.value().exit_code, 3);
  EXPECT_THAT(done.allocation.value().gpus, ElementsAre(0, 1));
  EXPECT_EQ(done.spec.rerun, Rerun::IfInterrupted);
  EXPECT_EQ(done.spec.time_warning.value().signal, (JobSignal{SIGUSR1, SignalTarget::Everything}));

  slurm.insert({{"SLURM_ARRAY_JOB_ID", "25"}, {"SLURM_ARRAY_TASK_ID", "2"}});
  start();
  EXPECT_EQ(finish(), 3);
  EXPECT_THAT(lab.read("out.2"),
              testing::AllOf(HasSubstr("task 2\n"), HasSubstr("Exited with exit code 3.")));
}

TEST_F(Agent, OldFoldersGoUnlessSlurmNeedsThemAndNewerFormatsAreRefused) {
  for (const char* name : {"old", "waiting", "recent"})
    cluster::JobFolder(lab.folder / "requests" / name).stage(submission, {}, settings);
  lab.shell("touch -d '3 days ago' requests/{old,waiting}/runs");
  EXPECT_TRUE(cluster::expire_job_folders(lab.folder / "requests", std::chrono::days(2),
                                          [] { return std::set<std::string>{"waiting"}; }));
  EXPECT_EQ(lab.shell("ls requests").out, "recent\nwaiting\n");

  const cluster::JobFolder recent(lab.folder / "requests/recent");
  lab.folder.write("requests/recent/runs/0", R"({"format":1,"job":{)");
  EXPECT_THAT(recent.runs(), IsEmpty());
  lab.folder.write("requests/recent/runs/0", R"({"format":2})");
  EXPECT_THAT([&] { recent.runs(); }, fails_with("newer gpuq"));
}

}  // namespace
}  // namespace gpuq::test
