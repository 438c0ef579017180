// What happens when gpuq's own processes, the disk or the machine fail.

#include <sys/resource.h>

#include <csignal>

#include "store/store.h"
#include "supervisor/attempt.h"
#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

constexpr const char* note_run = "echo $GPUQ_JOB_ID >>ran";

Attempt only_attempt(const QueueLab& lab) {
  return Attempt(*std::filesystem::directory_iterator(lab.home() / "attempts"));
}

// While no daemon runs.
void edit_first_job(const QueueLab& lab, const std::function<void(JobRecord&)>& edit) {
  Store store(lab.home() / "gpuq.db");
  auto job = store.find(JobId{1}).value();
  edit(job);
  store.update(job);
  store.commit();
}

TEST(Recovery, JsonOfAnotherShapeIsDamage) {
  const TempFolder folder;
  const Attempt attempt(folder.path());
  for (const auto* text : {"{}", "[]", R"({"format":1,"steps":7})", R"({"format":1,"obstacle":"\u0100"})"}) {
    folder.write("result", text);
    EXPECT_FALSE(attempt.result()) << text;
  }
  folder.write("result", R"({"format":2})");
  EXPECT_THAT([&] { attempt.result(); }, fails_with("newer gpuq"));
}

TEST(Recovery, JobsOutliveAKilledDaemon) {
  const QueueLab lab;
  const auto ends_meanwhile = lab.start({"-g2"}, note_run, "exit 7");
  const auto runs_on = lab.start({"-g2"}, note_run, "exit 9");
  const auto waits = lab.submit({"-g2"}, note_run);
  const auto supervisor = lab.supervisor(ends_meanwhile);
  kill_now(lab.daemon());
  lab.let_go(ends_meanwhile);
  ASSERT_TRUE(eventually([&] { return !os::is_alive(supervisor); }));

  EXPECT_EQ(lab.wait(ends_meanwhile), 7);
  EXPECT_EQ(lab.wait(waits), 0);
  EXPECT_EQ(lab.field(waits, "gpus"), lab.field(ends_meanwhile, "gpus"));
  EXPECT_EQ(lab.state(runs_on), "running");
  lab.let_go(runs_on);
  EXPECT_EQ(lab.wait(runs_on), 9);
  EXPECT_EQ(lab.read("ran"), "1\n2\n3\n");
  EXPECT_TRUE(std::filesystem::is_empty(lab.home() / "attempts"));
}

TEST(Recovery, ALivingSupervisorCountsForMoreThanAnyResult) {
  const QueueLab lab;
  const auto job = lab.start({"-g4"}, note_run, "exit 9");
  os::write_file(only_attempt(lab).folder() / "result", R"({"format":1})");
  kill_now(lab.daemon());

  EXPECT_EQ(lab.state(job), "running");
  lab.let_go(job);
  EXPECT_EQ(lab.wait(job), 9);
  EXPECT_EQ(lab.read("ran"), "1\n");
}

TEST(Recovery, AScriptMayDoAsItLikesBesideItself) {
  const QueueLab lab;
  lab.folder.write("job.sh", R"sh(#!/bin/sh
echo $GPUQ_JOB_ID >>ran
home=$PWD
cd "$(dirname "$0")" && rm -rf ./* && mkdir result summary && touch "$home/ready"
until test -e "$home/go"; do sleep 0.02; done
exit 9
)sh");
  ASSERT_EQ(lab.gpuq({"submit", "job.sh"}).status, 0);
  ASSERT_TRUE(eventually([&] { return exists(lab.folder.path() / "ready"); }));
  kill_now(lab.daemon());

  ASSERT_EQ(lab.state("1"), "running");
  lab.folder.write("go", "");
  EXPECT_EQ(lab.wait("1"), 9);
  EXPECT_EQ(lab.read("ran"), "1\n");
}

TEST(Recovery, NothingIsLostOrRepeatedHoweverOftenTheDaemonIsKilled) {
  const QueueLab lab;
  const auto run = lab.shell(R"sh(
    : >acknowledged
    for client in 1 2; do
      for n in {1..30}; do
        gpuq submit -g1 -o /dev/null -- sh -c "echo $client-$n >>ran" || echo refused
      done >>acknowledged &
    done
    while [[ -n $(jobs -r) ]]; do
      gpuq daemon status | sed -n 's/.*, pid \([0-9]*\),.*/\1/p' | xargs -r kill -9
      before=$(wc -l <acknowledged)
      until (($(wc -l <acknowledged) > before + 1)) || [[ -z $(jobs -r) ]]; do sleep 0.002; done
    done
    wait
    gpuq wait $(cat acknowledged))sh");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(lab.shell("sort -n acknowledged").out, lab.shell("seq 60").out);
  EXPECT_EQ(lab.shell("sort ran").out, lab.shell("printf '%s\n' {1,2}-{1..30} | sort").out);
  EXPECT_GT(std::stoi(lab.shell("grep -c started \"$GPUQ_HOME/daemon.log\"").out), 1);
}

TEST(Recovery, ATimeLimitHoldsWithoutTheDaemon) {
  const QueueLab lab;
  const auto job = lab.start({"--time=3601s"});
  const auto supervisor = lab.supervisor(job);
  // Stopped, it cannot act on the new limit before the daemon has gone.
  os::send_signal(supervisor, SIGSTOP);
  lab.gpuq({"scontrol", "update", "JobId=" + job, "TimeLimit-=60"});
  kill_now(lab.daemon());
  os::send_signal(supervisor, SIGCONT);
  ASSERT_TRUE(eventually([&] { return !os::is_alive(supervisor); }));
  EXPECT_EQ(lab.state(job), "timeout");
}

TEST(Recovery, AJobThatWasCommittedButNeverBeganRunsOnce) {
  const QueueLab lab;
  const auto job = lab.submit({"--hold"}, note_run);
  lab.gpuq({"daemon", "stop"});
  edit_first_job(lab, [](JobRecord& record) {
    record.state = JobState::Running;
    record.allocation = Allocation{};
    record.token = "never-launched";
    record.boot_id = os::boot_id();
  });
  EXPECT_EQ(lab.wait(job), 0);
  EXPECT_EQ(lab.read("ran"), "1\n");
}

TEST(Recovery, AKilledSupervisorsCardsStayHeldUntilItsProcessesAreGone) {
  const QueueLab lab;
  lab.configure("kill_wait = '10m'");
  // It hides as well as a program can: no parent, another session and an empty environment.
  const auto job = lab.start({"-g4"}, R"((setsid env -i /bin/bash -c '
    trap ": >asked-to-end" TERM; echo $$ >hidden; while [ -e hidden ]; do sleep 0.05; done' &))");
  const auto hidden = lab.process_in("hidden");
  const auto next = lab.submit({"-g1"}, "true");
  const Bystander bystander;
  kill_now(lab.supervisor(job));

  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(lab.folder / "asked-to-end"); }));
  EXPECT_EQ(lab.state(job), "running");
  EXPECT_EQ(lab.state(next), "waiting");
  kill_now(hidden);
  EXPECT_EQ(lab.wait(next), 0);
  EXPECT_EQ(lab.wait(job), 1);
  EXPECT_EQ(lab.state(job), "interrupted");
  EXPECT_EQ(lab.field(job, "exit_code"), "null");
  EXPECT_TRUE(os::is_alive(bystander.id));
}

TEST(Recovery, AJobThatEndsWellWithNobodyWatchingIsStillInterrupted) {
  const QueueLab lab;
  const auto job = lab.start({"-g1"}, note_run);
  const auto leader = lab.leader(job);
  kill_now(lab.daemon());
  kill_now(lab.supervisor(job));
  lab.let_go(job);
  ASSERT_TRUE(eventually([&] { return !os::is_alive(leader); }));
  EXPECT_EQ(lab.wait(job), 1);
  EXPECT_EQ(lab.state(job), "interrupted");
  EXPECT_EQ(lab.read("ran"), "1\n");
}

// Kills the daemon, the supervisor and the job, and makes `heir` seem to have been the job's first process.
void crash_and_reuse_pid(const QueueLab& lab, const std::string& job, os::ProcessId heir,
                         const std::string& boot_id) {
  for (const auto process : {lab.daemon(), lab.supervisor(job), lab.leader(job)}) kill_now(process);
  const auto attempt = only_attempt(lab);
  auto mark = attempt.start_mark().value();
  mark.leader = heir;
  mark.boot_id = boot_id;
  std::filesystem::remove(attempt.folder() / "started");
  attempt.mark_started(mark);
  edit_first_job(lab, [&](JobRecord& record) { record.boot_id = boot_id; });
}

TEST(Recovery, AfterARebootAProcessWithTheSamePidAndStartTimeIsAStranger) {
  const QueueLab lab;
  const auto job = lab.start({"-g4"}, note_run);
  const auto next = lab.submit({"-g1"}, note_run);
  const Bystander stranger;
  crash_and_reuse_pid(lab, job, stranger.id, "an earlier boot");

  EXPECT_EQ(lab.wait(next), 0);
  EXPECT_THAT(lab.gpuq({"why", job}).out, HasSubstr("was interrupted: the machine restarted"));
  EXPECT_EQ(lab.read("ran"), "1\n2\n");
  EXPECT_TRUE(os::is_alive(stranger.id));
}

TEST(Recovery, WithinOneBootAReusedPidIsAStranger) {
  const QueueLab lab;
  const auto job = lab.start({"-g1"});
  const Bystander stranger;
  crash_and_reuse_pid(lab, job, {stranger.id.pid, stranger.id.start_time - 1}, os::boot_id());
  EXPECT_EQ(lab.wait(job), 1);
  EXPECT_EQ(lab.state(job), "interrupted");
  EXPECT_TRUE(os::is_alive(stranger.id));
}

TEST(Recovery, AShutdownIsNotMistakenForSuccess) {
  const QueueLab lab;
  const auto job = lab.start({}, "trap 'exit 0' TERM");
  os::send_signal(lab.supervisor(job), SIGTERM);
  EXPECT_EQ(lab.wait(job), 1);
  EXPECT_EQ(lab.state(job), "interrupted");
}

// To the daemon, a limit on the size of files is a full disk.
void limit_file_size(os::ProcessId process, std::optional<rlim_t> size) {
  rlimit limit{};
  ASSERT_EQ(prlimit(process.pid, RLIMIT_FSIZE, nullptr, &limit), 0);
  limit.rlim_cur = size.value_or(limit.rlim_max);
  ASSERT_EQ(prlimit(process.pid, RLIMIT_FSIZE, &limit, nullptr), 0);
}

TEST(Recovery, AFullDiskPausesTheQueueAndFailsNoJob) {
  const QueueLab lab;
  const auto ends = lab.start({"-g4"}, note_run, "exit 3");
  const auto waits = lab.submit({"-g1"}, note_run);
  limit_file_size(lab.daemon(), 1);
  lab.let_go(ends);
  ASSERT_TRUE(eventually([&] { return lab.field(waits, "reason/kind") == "paused"; }));
  const auto refused = lab.gpuq({"submit", "true"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("the queue cannot be saved"));
  EXPECT_EQ(lab.read("ran"), "1\n");

  limit_file_size(lab.daemon(), std::nullopt);
  EXPECT_EQ(lab.wait(ends), 3);
  EXPECT_EQ(lab.wait(waits), 0);
  EXPECT_EQ(lab.read("ran"), "1\n2\n");
  EXPECT_EQ(lab.gpuq({"show", "3"}).status, 1);
}

}  // namespace
}  // namespace gpuq::test
