// The process from which supervisors are forked.

#include <algorithm>
#include <csignal>

#include "job/packed.h"
#include "supervisor/orders.h"
#include "support/expect.h"
#include "support/queue_lab.h"
#include "syntax/text.h"

namespace gpuq::test {
namespace {

os::ProcessId nursery_of(os::ProcessId supervisor) {
  return os::find_process(os::find_process(supervisor.pid).value().parent).value().id;
}

os::ProcessId spare_of(const QueueLab& lab, os::ProcessId nursery) {
  lab.shell(fmt::format("until pgrep -x gpuq-spare -P {} >spare; do sleep 0.01; done", nursery.pid));
  return lab.process_in("spare");
}

std::ptrdiff_t count_descriptors(os::ProcessId process) {
  const std::filesystem::directory_iterator links(fmt::format("/proc/{}/fd", process.pid));
  return std::distance(links, {});
}

TEST(Nursery, ASupervisorShowsItsJobInTheProcessList) {
  const QueueLab lab;
  const auto job = lab.start({});
  const auto listed = lab.shell(fmt::format("ps -o comm=,args= -p {} | xargs", lab.supervisor(job).pid));
  EXPECT_EQ(listed.out, fmt::format("gpuq-supervisor gpuq supervise {}\n", job));
}

TEST(Nursery, IsReplacedWhenKilledAndItsSupervisorsCarryOn) {
  const QueueLab lab;
  const auto first = lab.start({"-g1"}, "", "exit 7");
  const auto nursery = nursery_of(lab.supervisor(first));
  kill_now(spare_of(lab, nursery));
  const auto second_spare = spare_of(lab, nursery);
  kill_now(nursery);
  kill_now(second_spare);
  EXPECT_EQ(lab.wait(lab.submit({"-g1"}, "exit 8")), 8);
  lab.let_go(first);
  EXPECT_EQ(lab.wait(first), 7);
  EXPECT_THAT(os::read_file(lab.home() / "daemon.log"), testing::Not(testing::HasSubstr("paused")));
}

TEST(Nursery, AJobWhoseOrdersDieUnreadRunsOnce) {
  const QueueLab lab;
  const auto nursery = nursery_of(lab.supervisor(lab.start({})));
  const auto spare = spare_of(lab, nursery);
  for (const auto process : {nursery, spare}) os::send_signal(process, SIGSTOP);
  ASSERT_TRUE(
      eventually([&] { return os::read_process_file(spare.pid, "stat").find(") T") != std::string::npos; }));
  const auto job = lab.submit({"-g1"}, "echo once >>ran");
  EXPECT_EQ(lab.state(job), "running");
  for (const auto process : {nursery, spare}) kill_now(process);
  EXPECT_EQ(lab.wait(job), 0);
  EXPECT_EQ(lab.read("ran"), "once\n");
}

TEST(Nursery, KeepsNothingOfItsJobsAndEndsWithTheDaemon) {
  const QueueLab lab;
  const auto job = lab.start({});
  const auto supervisor = lab.supervisor(job);
  const auto nursery = nursery_of(supervisor);
  EXPECT_EQ(lab.wait(lab.submit({"--array", "1-20", "-o", "/dev/null"}, "true")), 0);
  EXPECT_TRUE(eventually([&] { return count_descriptors(nursery) == 5; })) << count_descriptors(nursery);

  const auto spare = spare_of(lab, nursery);
  kill_now(lab.daemon());
  EXPECT_TRUE(eventually([&] { return !os::is_alive(nursery) && !os::is_alive(spare); }));
  EXPECT_TRUE(os::is_alive(supervisor));
}

TEST(Nursery, TheLastJobsFolderGoesWhileItsSuccessorRuns) {
  const QueueLab lab;
  const auto first = lab.start({"-g4"});
  const auto second = lab.submit_gated({"-g4"}, "echo ${LD_BIND_NOW-unset} >bound");
  lab.let_go(first);
  lab.await_gate(second);
  EXPECT_TRUE(eventually(
      [&] { return std::distance(std::filesystem::directory_iterator(lab.home() / "attempts"), {}) == 1; }));
  EXPECT_EQ(lab.read("bound"), "unset\n");
}

TEST(Nursery, AVeteranKeepsNothingOfItsLastJob) {
  const QueueLab lab;
  lab.gpuq({"drain"});
  // Hogs and modest jobs take turns on the whole machine.
  const std::string tell =
      "echo $PPID $(ps -o args= -p $PPID) $(grep SigBlk /proc/self/status) >$GPUQ_JOB_ID";
  Words modest;
  for (int pair = 0; pair < 6; ++pair) {
    lab.submit({"-g4"}, "echo $PPID >>hogs; dd if=/dev/zero of=/dev/null bs=200M count=1");
    modest.push_back(lab.submit({"-g4"}, tell));
  }
  lab.gpuq({"resume"});
  ASSERT_EQ(lab.gpuq({"wait", "--all"}).status, 0);

  const auto hogs = lab.read("hogs");
  int reused = 0;
  for (const auto& job : modest) {
    const auto supervisor = lab.read(job).substr(0, lab.read(job).find(' '));
    EXPECT_EQ(lab.read(job), fmt::format("{} gpuq supervise {} SigBlk: {:016}\n", supervisor, job, 0));
    EXPECT_LT(std::stoll(lab.field(job, "peak_memory_bytes")), 150 << 20);
    reused += static_cast<int>(std::ranges::count(split(hogs, '\n'), supervisor) > 0);
    EXPECT_TRUE(eventually([&] { return !os::find_process(std::stoi(supervisor)); }));
  }
  EXPECT_GT(reused, 0);
  EXPECT_GE(std::stoll(lab.field("1", "peak_memory_bytes")), 200 << 20);
}

TEST(Nursery, WhatAJobDoesToItsSupervisorDoesNotReachTheNext) {
  const QueueLab lab;
  const std::string tell = "nice; ionice; ulimit -Hn; cat /proc/self/oom_score_adj";
  lab.gpuq({"drain"});
  Words tellers{lab.submit({"-g4"}, tell)};
  for (const auto* meddle : {"renice 19 -p $PPID", "ionice -c 3 -p $PPID", "prlimit --pid $PPID --nofile=200",
                             "echo 999 >/proc/$PPID/oom_score_adj"}) {
    lab.submit({"-g4"}, meddle);
    tellers.push_back(lab.submit({"-g4"}, tell));
  }
  lab.gpuq({"resume"});
  for (int job = 1; job <= std::stoi(tellers.back()); ++job)
    ASSERT_EQ(lab.wait(std::to_string(job)), 0) << job;
  for (const auto& job : tellers) EXPECT_EQ(lab.output(job), lab.output(tellers[0]));
}

TEST(Nursery, TheSupervisorOfALongerJobEndsWithIt) {
  const QueueLab lab;
  lab.gpuq({"drain"});
  const auto first = lab.submit({"-g4"}, "echo $PPID; sleep 1");
  const auto second = lab.submit({"-g4"}, "echo $PPID");
  lab.gpuq({"resume"});
  ASSERT_EQ(lab.wait(second), 0);
  EXPECT_NE(lab.output(first), lab.output(second));
}

TEST(Nursery, TheFoldersOfABurstOfJobsAllGo) {
  const QueueLab lab;
  ASSERT_EQ(lab.wait(lab.submit({"--array", "1-40", "-o", "/dev/null"}, "true")), 0);
  EXPECT_TRUE(eventually([&] { return std::filesystem::is_empty(lab.home() / "attempts"); }));
}

TEST(Nursery, AJobThatRunsAgainNeverHasTwoFolders) {
  const QueueLab lab;
  // These keep jobs starting, so that spent folders stay.
  lab.submit({"--array", "1-100000%2", "-o", "/dev/null"}, "true");
  const auto job = lab.submit({"-g1"}, "ls $GPUQ_HOME/attempts | grep -c ^$GPUQ_JOB_ID- >>folders");
  for (int run = 0; run < 3; ++run) {
    if (run > 0) lab.gpuq({"scontrol", "requeue", job});
    ASSERT_EQ(lab.wait(job), 0);
  }
  EXPECT_EQ(lab.read("folders"), "1\n1\n1\n");
}

TEST(Nursery, IsNotForPeopleToRun) {
  const auto run = Lab().gpuq({"supervise", "1"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, testing::HasSubstr("for the daemon to run"));
}

TEST(Nursery, OrdersArriveAsTheyWereGiven) {
  Orders orders{
      .attempt_folder = "/a", .job = {.id = JobId{7}}, .payload = {.script = "true"}, .bind = false};
  orders.fences = {{.memory = "/m"}, {1, 2}};
  for (const auto& warn_after : {std::optional<Seconds>(), std::optional(Seconds(3))}) {
    orders.sampling.idle.warn_after = warn_after;
    EXPECT_EQ(encode_orders(unpack_orders(pack_orders(orders, pack(orders.payload)))), encode_orders(orders));
  }
}

}  // namespace
}  // namespace gpuq::test
