// Ranks, limits, drains and reloading, through the built binary.

#include <gtest/gtest.h>

#include <csignal>

#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

// What a command line says on both streams. Slurm's and LSF's commands are on its PATH.
std::string said(const Lab& lab, const std::string& line) {
  return lab.shell("exec 2>&1; eval \"$(gpuq env)\"; " + line).out;
}

// Each command line's answer holds its fragment.
void expect_answers(const Lab& lab, const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [line, fragment] : cases) EXPECT_THAT(said(lab, line), HasSubstr(fragment)) << line;
}

TEST(Rank, NiceAndPartitionsReorderOnesOwnJobsInEveryDialect) {
  const QueueLab lab;
  lab.configure("[partitions.normal]\n[partitions.urgent]\npriority = 5\n");
  const auto first = lab.start({"-g4"});
  said(lab, R"(note='echo $GPUQ_JOB_ID >>order'
      gpuq submit -g4 --nice 30 sh -c "$note"
      sbatch -G4 --nice --wrap "$note"
      bsub -gpu num=4 -sp 30 "$note"
      printf '#!/bin/sh\n#GPUQ -g4 --nice=10\n%s\n' "$note" | sbatch
      sbatch -G4 --wrap "$note"
      sbatch -G4 --wrap "$note"
      sbatch -G4 -p urgent --wrap "$note"
      scontrol update JobId=6 Nice=200)");
  expect_answers(lab, {{"squeue -h -t PD -S -p -o %i:%y | xargs", "8:0 7:0 5:10 4:20 2:30 3:100 6:200\n"},
                       {"squeue -h -t PD -p normal -o %i | xargs", "7 5 4 2 3 6\n"},
                       {"bjobs -noheader -o id | xargs", "1 8 7 5 4 2 3 6\n"},
                       {"gpuq top | sed 1,/^WAITING/d | cut -d' ' -f1 | xargs", "8 7 5 4 2 3 6\n"},
                       {"bjobs -noheader -o priority 4", "30\n"},
                       {"bqueues -noheader -o prio urgent", "35\n"},
                       {"scontrol show job 3", "Priority=999860 Nice=100"},
                       {"gpuq why 3", "for its user's recent GPU time, -100 for --nice\n"},
                       {"gpuq why 8", "+5 for its partition\n"},
                       {"gpuq submit --nice 1.5 true", "not a whole number"},
                       {"scontrol update JobId=3 Nice=9999999999", "Invalid Nice value"}});
  EXPECT_EQ(lab.field("2", "reason/rank/nice"), "-30");
  lab.let_go(first);
  lab.gpuq({"wait", "--all"});
  EXPECT_EQ(lab.read("order"), "8\n7\n5\n4\n2\n3\n6\n");
}

TEST(Rank, ARequeuedJobGoesBehindThoseThatWait) {
  const QueueLab lab;
  const auto first = lab.start({"-g4"});
  const auto second = lab.submit_gated({"-g4"});
  said(lab, "scontrol requeue " + first);
  lab.await_gate(second);
  EXPECT_EQ(lab.state(first), "waiting");
}

TEST(Rank, AnExpectedStartIsShownWhereThereIsOne) {
  const QueueLab lab;
  lab.start({"-g4", "-t", "2h"});
  const auto next = lab.submit({"-g1"}, "true");
  EXPECT_EQ(lab.field(next, "reason/blockers"), "[1]");
  EXPECT_NE(lab.field(next, "reason/expected_start"), "null");
  EXPECT_THAT(said(lab, "squeue --start -h -o %S"), testing::MatchesRegex("2[-0-9]+T[:0-9]+\n"));
  EXPECT_THAT(said(lab, "bjobs -noheader -o estart_time 2"), HasSubstr(":"));
}

TEST(Rank, GpuTimeOutlivesTheDaemon) {
  const QueueLab lab;
  ASSERT_EQ(lab.wait(lab.submit({"-g3"}, "true")), 0);
  lab.gpuq({"daemon", "stop"});
  const double used = std::stod(lab.json({"shares"}, "/users/0/gpu_hours"));
  EXPECT_GT(used, 0.049);  // Three cards, for at least a minute.
  EXPECT_LT(used, 1);
}

TEST(Limits, HoldJobsBackRefuseTheImpossibleAndFollowTheSettings) {
  const QueueLab lab;
  lab.configure("[user_limits]\ngpus = 2\nwaiting_jobs = 2\n");
  const auto first = lab.start({"-g2"});
  const auto second = lab.submit({"-g1"}, "touch second");
  EXPECT_EQ(lab.wait(lab.submit({}, "true")), 0);
  EXPECT_EQ(lab.field(second, "reason/kind"), "limit");
  expect_answers(lab, {{"gpuq why 2", "may have 2 GPUs at once, and has 2"},
                       {"squeue -h -j 2 -o %r", "AssocGrpGRES\n"},
                       {"bjobs -p 2", "Resource limit defined on user or user group has been reached;"},
                       {"gpuq shares", "2 of 2"},
                       {"gpuq submit -g3 true", "the job needs 3 GPUs, but user "},
                       {"sbatch -G3 --wrap true", "Job violates accounting/QOS policy"},
                       {"bsub -gpu num=3 true", "Resource limit reached"},
                       {"sbatch -H -a 1-500 --wrap true", "Submitted batch job 4"},
                       {"gpuq submit true", "may have 2 jobs waiting, and has 2"}});

  // No command wakes the daemon here.
  const auto daemon = lab.daemon();
  lab.configure("[user_limits]\ngpus = 3\n");
  kill(daemon.pid, SIGHUP);
  EXPECT_TRUE(eventually([&] { return exists(lab.folder / "second"); }));
  EXPECT_EQ(lab.state(first), "running");
}

TEST(Limits, LaterJobsDoNotUseUpWhatTheFirstNeedsOfOne) {
  const QueueLab lab;
  lab.configure("[partitions.other]\n[partitions.two.user_limits]\ngpus = 2\nrunning_jobs = 1\n");
  const auto three = lab.start({"-g3", "--time=2h"});
  expect_answers(lab, {{"sbatch -p two -G2 --wrap true", "job 2"},
                       {"sbatch -p two -G1 --wrap true; gpuq why 3", "Job 2 is ahead of it. Enough is free"},
                       {"sbatch -p two --wrap true; gpuq why 4", "no room for both"},
                       {"bqueues -l two", "At most 2 GPUs and 1 running job for each user."},
                       {"sbatch -p two -G1 -t 60 --wrap true", "job 5"}});
  EXPECT_EQ(lab.wait("5"), 0);
  lab.let_go(three);
  for (const auto* job : {"2", "3", "4"}) EXPECT_EQ(lab.wait(job), 0);
}

TEST(Limits, AJobGoesToTheFirstOfItsPartitionsThatAllowsIt) {
  const QueueLab lab;
  lab.configure("[partitions.small.limits]\ngpus = 1\n[partitions.large]\n");
  expect_answers(lab, {{"sbatch -H -G2 -p small,large --wrap true; squeue -h -o %P", "large\n"},
                       {"scontrol update JobId=1 Partition=small", "may have 1 GPU at once"}});
}

TEST(Reload, AMistakeLeavesTheOldSettingsInForceThroughARestart) {
  const QueueLab lab;
  lab.configure("user_limits.gpus = 1");
  const auto job = lab.start({"-g1"});
  lab.configure("user_limits.gpus = 4\nlinks_wait = 'soon'");
  expect_answers(lab, {{"gpuq daemon reload; echo status $?", "status 1"},
                       {"scontrol reconfigure", "gpuq.toml:2"},
                       {"gpuq submit -g2 true", "may have 1 GPU"},
                       {"gpuq daemon stop; gpuq submit -g2 true", "may have 1 GPU"},
                       {"bsub true", "last good settings stay in force"},
                       {"bjobs -a -noheader -o id 2", "2\n"}});
  lab.configure("user_limits.gpus = 4");
  EXPECT_EQ(lab.gpuq({"daemon", "reload"}).status, 0);
  EXPECT_EQ(lab.json({"daemon", "status"}, "/problems"), "[]");
  EXPECT_EQ(lab.wait(lab.submit({"-g2"}, "true")), 0);
  lab.let_go(job);
  EXPECT_EQ(lab.wait(job), 0);
}

TEST(Reload, AWaitingJobFollowsItsPartitionsCards) {
  const QueueLab lab;
  lab.configure("partitions.one.gpus = [0]");
  lab.start({"-g1"});
  const auto next = lab.submit({"-g1"}, "true");
  lab.configure("partitions.one.gpus = [0, 3]");
  EXPECT_EQ(lab.wait(next), 0);
  EXPECT_EQ(lab.field(next, "gpus"), "[3]");
}

TEST(Drains, ACardFinishesItsJobAndGetsNoOtherUntilItIsResumed) {
  const QueueLab lab;
  const auto first = lab.start({"-g4"});
  EXPECT_THAT(said(lab, "gpuq drain 0 2–3 -r $'fan\\e[2J'"), HasSubstr("`gpuq wait 1`"));
  EXPECT_EQ(lab.json({"gpus"}, "/gpus/0/state"), "draining");
  lab.let_go(first);
  EXPECT_EQ(lab.wait(first), 0);
  lab.gpuq({"daemon", "stop"});

  const auto pair = lab.submit({"-g2"}, "true");
  const auto single = lab.submit({"-g1"}, "true");
  EXPECT_EQ(lab.wait(single), 0);
  EXPECT_EQ(lab.field(single, "gpus"), "[1]");
  EXPECT_EQ(lab.field(pair, "reason/kind"), "drained");
  expect_answers(lab, {{"gpuq gpus", ": fan\\x1b[2J"},
                       {"gpuq why 2", "GPU 0 is drained by "},
                       {"gpuq metrics", "gpuq_gpu_drained{gpu=\"2\"} 1"},
                       {"gpuq doctor --json", "`gpuq resume 3`"},
                       {"gpuq top --once", "is drained"},
                       {"gpu-info", "GPU 3 is drained"},
                       {"scontrol -d show node", "GresDrain=gpu:k20m:3(IDX:0,2-3)"},
                       {"gpuq drain 4", "there is no GPU 4"},
                       {"gpuq drain all", "neither a card's number nor its UUID"},
                       {"gpuq resume", "The machine was not drained.\nGPU 0 is drained"},
                       {"gpuq resume " + lab.json({"gpus"}, "/gpus/0/uuid"), "GPU 0 is no longer drained"}});
  EXPECT_EQ(lab.wait(pair), 0);
  EXPECT_EQ(lab.field(pair, "gpus"), "[0,1]");
}

TEST(Drains, AMachineStartsNothingAndEveryDialectSaysSo) {
  const QueueLab lab;
  const auto first = lab.start({"-g1"});
  expect_answers(lab,
                 {{"scontrol update NodeName=localhost State=DRAIN", "must specify a reason"},
                  {"scontrol update NodeName=nowhere State=DRAIN Reason=x", "Invalid node name"},
                  {"scontrol update NodeName=localhost State=DOWN Reason=x", "DRAIN or RESUME"},
                  {"scontrol update nodename=localhost state=drain reason=upgrade; sinfo -h -o %t", "drng"},
                  {"gpuq submit true", "no job can start: the machine is drained"},
                  {"squeue -h -j 2 -o %r", "ReqNodeNotAvail"},
                  {"bjobs -p 2", "Closed by LSF administrator"},
                  {"gpuq why 2", ": upgrade"},
                  {"sinfo -R -h", "upgrade"},
                  {"scontrol show node", "State=MIXED+DRAIN"},
                  {"bhosts -w", "closed_Adm"},
                  {"gpuq metrics", "gpuq_machine_drained 1"}});
  lab.let_go(first);
  EXPECT_EQ(lab.wait(first), 0);
  EXPECT_EQ(said(lab, "sinfo -h -t drain -o '%T %F %C'"), "drained 0/0/1/1 0/0/32/32\n");
  EXPECT_EQ(lab.state("2"), "waiting");
  said(lab, "scontrol update NodeName=localhost State=RESUME");
  EXPECT_EQ(lab.wait("2"), 0);
}

}  // namespace
}  // namespace gpuq::test
