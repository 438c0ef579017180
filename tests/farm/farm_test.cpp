#include <fmt/format.h>

#include "supervisor/attempt.h"
#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

using testing::ContainsRegex;

class FarmLab : public QueueLab {
 public:
  // Command N notes its cards and CPUs in N.has, stays until N.go exists, and then runs `ending`.
  void write_gated_list(int count, const std::string& ending = "true") const {
    folder.write("task",
                 "#!/bin/bash\nn=$GPUQ_FARM_TASK; echo $$ > $n.pid\n"
                 "echo $CUDA_VISIBLE_DEVICES $GPUQ_CPUS > $n.new; mv $n.new $n.has\n"
                 "until [ -e $n.go ]; do sleep 0.02; done\n" +
                     ending);
    std::string list;
    for (int number = 1; number <= count; ++number) list += "./task\n";
    folder.write("list", list);
  }

  bool has_started(int number) const { return !read(fmt::format("{}.has", number)).empty(); }

  // Once it has started: "CARDS CPUS".
  std::string share_of(int number) const {
    EXPECT_TRUE(eventually([&] { return has_started(number); })) << number << '\n' << output("1");
    return std::string(trim(read(fmt::format("{}.has", number))));
  }

  void finish(int number) const { folder.write(fmt::format("{}.go", number), ""); }

  // The output of a job that runs the farm on these commands.
  std::string farm(const std::string& gpus, const std::string& options, const std::string& list,
                   int status) const {
    folder.write("list", list);
    const auto job = submit({"--gpus", gpus}, "gpuq farm " + options + " list");
    EXPECT_EQ(wait(job), status) << output(job);
    return output(job);
  }
};

TEST(Farm, TenUnevenCommandsKeepFourCardsBusyUntilTheListRunsOut) {
  const FarmLab lab;
  lab.write_gated_list(10, "exit $((n == 6 ? 3 : 0))");
  const auto job = lab.submit({"--gpus", "4"}, "gpuq farm list");
  EXPECT_EQ(lab.share_of(1), "0 0-3,16-19");
  EXPECT_EQ(lab.share_of(2), "1 4-7,20-23");
  EXPECT_EQ(lab.share_of(3), "2 8-11,24-27");
  EXPECT_EQ(lab.share_of(4), "3 12-15,28-31");

  // The first outlasts all the others, which end in no order.
  int next = 5;
  for (const int ending : {3, 5, 2, 4, 8, 6}) {
    EXPECT_FALSE(lab.has_started(next));
    lab.finish(ending);
    EXPECT_EQ(lab.share_of(next++), lab.share_of(ending));
  }
  for (const int ending : {7, 9, 10, 1}) lab.finish(ending);

  EXPECT_EQ(lab.wait(job), 3);
  EXPECT_THAT(lab.output(job), ContainsRegex("\n6 +GPU 2 +[^ ]+ +3 +./task\n7 +GPU 1 +[^ ]+ +0 +./task\n"));
}

TEST(Farm, GivesGroupsOfLinkedCards) {
  const FarmLab lab;
  const auto said = lab.farm("4", "--gpus 2", "echo has $GPUQ_GPUS\necho has $GPUQ_GPUS\n", 0);
  EXPECT_THAT(said,
              testing::AllOf(HasSubstr("has 0,1\n"), HasSubstr("has 2,3\n"), Not(HasSubstr("peer-to-peer"))));
}

TEST(Farm, PairsCardsByTheirLinksAndNotTheirOrder) {
  const FarmLab lab;
  lab.start({"--gpus", "1"});
  const auto said = lab.farm("3", "--gpus 2", "echo has $GPUQ_GPUS\n", 0);
  EXPECT_THAT(said, HasSubstr("has 2,3\n"));
  EXPECT_THAT(said, HasSubstr("only 2 of the job's 3 GPUs"));
}

TEST(Farm, SaysWhenAGroupHasNoP2p) {
  EXPECT_THAT(FarmLab().farm("4", "--gpus 3", "true\n", 0), HasSubstr("have no peer-to-peer link"));
}

TEST(Farm, GivesEachCommandACoreInAJobWithoutCards) {
  const FarmLab lab;
  lab.write_gated_list(3);
  lab.submit({"--cpus", "4"}, "gpuq farm list");
  EXPECT_NE(lab.share_of(1), lab.share_of(2));
  EXPECT_FALSE(lab.has_started(3));
  lab.finish(2);
  EXPECT_EQ(lab.share_of(3), lab.share_of(2));
}

TEST(Farm, WhatACommandLeavesBehindEndsBeforeItsCardIsPassedOn) {
  EXPECT_THAT(FarmLab().farm("1", "",
                             "setsid sleep 1000 >/dev/null 2>&1 & echo $! > left\n"
                             "grep -qs '^State:.[^Z]' /proc/$(cat left)/status || echo gone\n",
                             0),
              HasSubstr("\ngone\n"));
}

TEST(Farm, HaltsAfterAFailureOnlyIfAskedTo) {
  const FarmLab lab;
  const std::string list = "exit 2\nno-such-program\nkill -9 $$\n";
  EXPECT_THAT(lab.farm("1", "", list, 137),
              ContainsRegex(" 2 +exit 2\n.* 127 +no-such-program\n.* 137 +kill"));
  EXPECT_THAT(lab.farm("1", "--halt", list, 2), ContainsRegex("\n2 +- +- +not run +no-such-program\n"));
}

TEST(Farm, WritesOutputAndResultsToFiles) {
  const FarmLab lab;
  lab.farm("1", "--output 'a b/c' --results done.jsonl", "# two\necho 'x  y'; echo e >&2\ncat; exit 4\n", 4);
  EXPECT_EQ(lab.read("a b/c/1.out"), "x  y\ne\n");
  EXPECT_THAT(
      lab.read("done.jsonl"),
      ContainsRegex(R"(.\{"command":"cat; exit 4",.*"exit_status":4,"gpus":\[0\],"line":3,"number":2\}.$)"));
}

TEST(Farm, StartsNothingMoreOnceItsJobIsCancelled) {
  const FarmLab lab;
  lab.write_gated_list(3);
  const auto job = lab.submit({"--gpus", "2"}, "exec gpuq farm list");
  const auto tasks = {lab.process_in("1.pid"), lab.process_in("2.pid")};
  EXPECT_EQ(lab.gpuq({"cancel", "--wait", job}).status, 0);
  for (const auto task : tasks) EXPECT_FALSE(os::is_alive(task));
  EXPECT_FALSE(lab.has_started(3));
  EXPECT_THAT(lab.output(job), ContainsRegex("143 +./task\n3 +- +- +not run"));
}

TEST(Farm, ItsCommandsEndIfItIsKilled) {
  const FarmLab lab;
  lab.write_gated_list(1);
  lab.start({"--gpus", "1"}, "gpuq farm list & echo $! > farm.pid");
  const auto task = lab.process_in("1.pid");
  kill_now(lab.process_in("farm.pid"));
  EXPECT_TRUE(eventually([&] { return !os::is_alive(task); }));
}

TEST(Farm, UsesWhatAnotherSchedulerGave) {
  const FarmLab lab;
  lab.folder.write("list",
                   "echo $CUDA_VISIBLE_DEVICES $GPUQ_CPU_COUNT > $GPUQ_FARM_TASK.has\n"
                   "echo $CUDA_VISIBLE_DEVICES $GPUQ_CPU_COUNT > $GPUQ_FARM_TASK.has\n");
  const auto run =
      lab.shell("mkdir tmp; TMPDIR=$PWD/tmp CUDA_VISIBLE_DEVICES=1,3 SLURM_CPUS_ON_NODE=2 gpuq farm list");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(lab.share_of(1) + ", " + lab.share_of(2), "1 1, 3 1");
  EXPECT_TRUE(std::filesystem::is_empty(lab.folder / "tmp"));
}

TEST(Farm, ALaunchInOneOfItsLinesKeepsToThatLinesShare) {
  const FarmLab lab;
  lab.folder.write("pmemd.cuda.MPI", "#!/bin/sh\necho ran on $CUDA_VISIBLE_DEVICES\n");
  lab.folder.write("list", "gpuq launch ./pmemd.cuda.MPI\ngpuq launch ./pmemd.cuda.MPI\n");
  ASSERT_EQ(lab.gpuq({"sbatch", "--wait", "-n2", "--gres=gpu:2", "--wrap", "gpuq farm list"}).status, 0);
  EXPECT_THAT(lab.read("slurm-1.out"),
              testing::AllOf(HasSubstr("ran on 0\n"), HasSubstr("ran on 1\n"), Not(HasSubstr("mpi"))));
}

TEST(Farm, WarnsOfACommandThatPicksItsOwnCard) {
  EXPECT_THAT(FarmLab().farm("1", "", "true\nCUDA_VISIBLE_DEVICES=1 true\n", 0),
              HasSubstr("line 2 of list sets CUDA_VISIBLE_DEVICES"));
}

TEST(Farm, RunsNothingIfItCannotRunAsAsked) {
  const FarmLab lab;
  EXPECT_THAT(lab.farm("1", "--gpus 2", "touch ran\n", 1), HasSubstr("needs 2 GPUs, and the job has 1"));
  EXPECT_THAT(lab.farm("1", "--cpus 2", "touch ran\n", 1), HasSubstr("Leave out --cpus"));
  EXPECT_THAT(lab.farm("1", "--output list/logs", "touch ran\n", 1), HasSubstr("cannot make the folder"));
  EXPECT_THAT(lab.farm("1", "", "touch ran\nsleep 1 &\n", 1), HasSubstr("list, line 2"));
  lab.folder.write("list", "touch ran\n");
  EXPECT_THAT(lab.gpuq({"farm", "list"}).err, HasSubstr("gpuq submit --gpus 4 gpuq farm list"));
  EXPECT_FALSE(std::filesystem::exists(lab.folder / "ran"));
}

TEST(Farm, OnlyItsLatestEndedStepsAreKept) {
  const TempFolder folder;
  const Attempt attempt(folder.path());
  attempt.save_step({.record = {.number = 0}});
  for (const int number : {1, 2, 1000, 1001})
    attempt.save_step({.record = {.number = number, .outcome = Outcome{}}});
  std::vector<int> kept;
  for (const auto& step : attempt.steps()) kept.push_back(step.record.number);
  EXPECT_THAT(kept, ElementsAre(0, 2, 1000, 1001));
}

}  // namespace
}  // namespace gpuq::test
