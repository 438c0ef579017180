// `--continue` with a signal, a file and a command of the user's own, and the rule that a job must make
// progress.

#include "support/expect.h"
#include "support/queue_lab.h"
#include "support/shared_lab.h"

namespace gpuq::test {
namespace {

// Ends in its third segment. It saves only when it is told to.
constexpr const char* counter = R"sh(
  name=count$GPUQ_ARRAY_TASK
  count=$(cat $name 2>/dev/null || echo 0)
  [ "$GPUQ_SCRATCH" ] && echo at $count with $(ls "$GPUQ_SCRATCH") && touch "$GPUQ_SCRATCH/$count"
  [ $count = 2 ] && exit
  trap 'echo $((count + 1)) >$name; exit 1' USR1
  touch ready-$name-$count
  while :; do sleep 0.05; done)sh";

template <typename User>
void requeue_when_there(const User& user, const std::string& file, const std::string& job) {
  ASSERT_TRUE(eventually([&] { return user.shell("test -e " + file).status == 0; })) << file;
  EXPECT_EQ(user.gpuq({"scontrol", "requeue", job}).err, "");
}

TEST(ContinuedProgram, EachTaskOfAnArrayKeepsItsOwnStateOutputAndScratch) {
  const QueueLab lab;
  lab.shell("mkdir scratch");
  lab.configure(fmt::format("scratch = ['{}']", (lab.folder / "scratch").native()));
  lab.submit({"--continue-signal=USR1", "--continue-file=count%a", "--array=1-2", "-o", "%a.out"}, counter);
  for (const std::string task : {"1", "2"}) {
    for (const auto* count : {"-0", "-1"}) requeue_when_there(lab, "ready-count" + task + count, "1_" + task);
  }
  EXPECT_EQ(lab.wait("1"), 0);
  EXPECT_EQ(lab.shell("grep -h ^at 1.out 2.out").out,
            "at 0 with\nat 1 with 0\nat 2 with 0 1\nat 0 with\nat 1 with 0\nat 2 with 0 1\n");
}

TEST(ContinuedProgram, InASharedQueueItsBookIsItsOwners) {
  if (const auto why = SharedLab::obstacle(); !why.empty()) GTEST_SKIP() << why;
  const SharedLab lab;
  const auto job = lab.ann.submit({"--continue-signal=USR1", "--continue-file=count"}, counter);
  for (const std::string count : {"0", "1"}) requeue_when_there(lab.ann, "ready-count-" + count, job);
  EXPECT_EQ(lab.ann.wait(job), 0) << lab.ann.output(job);
  EXPECT_EQ(
      lab.root.shell(fmt::format("find {} -name tally -printf %U", shell_quote(lab.home().native()))).out,
      std::to_string(lab.ann.uid));
}

TEST(ContinuedProgram, WithoutACheckpointOfItsOwnItIsNotRunAgain) {
  for (const auto& [before, cause] :
       {std::pair("true", "is missing"), {"echo old >state", "was there before the job"}}) {
    const QueueLab lab;
    lab.shell(before);
    const auto job = lab.start({"--continue-file=state"}, "echo run >>runs");
    lab.gpuq({"scontrol", "requeue", job});
    EXPECT_EQ(lab.wait(job), 1);
    EXPECT_THAT(lab.gpuq({"why", job}).out, HasSubstr(cause));
    EXPECT_EQ(lab.read("runs"), "run\n");
  }
}

TEST(ContinuedProgram, TwoTimeLimitsWithoutProgressEndIt) {
  const QueueLab lab;
  const auto job = lab.submit({"--continue", "--time=1s"}, "sleep 600; gpuq stage true");
  EXPECT_NE(lab.wait(job), 0);
  EXPECT_EQ(lab.state(job), "timeout");
  EXPECT_EQ(lab.field(job, "requeues"), "1");
  EXPECT_THAT(lab.output(job), HasSubstr("saved no progress within its time limit 2 times"));
}

TEST(ContinuedProgram, InterruptionsCountOnlySinceItsLastProgress) {
  const QueueLab lab;
  const auto job = lab.submit({"--continue"}, R"sh(
    [ $GPUQ_SEGMENT -lt 3 ] || gpuq stage sh -c 'echo $GPUQ_SEGMENT >>turns'
    kill -9 $PPID)sh");
  EXPECT_NE(lab.wait(job), 0);
  EXPECT_EQ(lab.state(job), "interrupted");
  EXPECT_EQ(lab.field(job, "requeues"), "7") << lab.output(job);
  EXPECT_EQ(lab.read("turns"), "3\n");
  EXPECT_THAT(lab.output(job), HasSubstr("interrupted 5 times without saving any progress"));
}

TEST(ContinuedProgram, NoStageStartsOnWhatAKilledFarmHasLeft) {
  const QueueLab lab;
  lab.folder.write("runs",
                   "[ $GPUQ_SEGMENT != 1 ] || { echo $$ >run; exec sleep 600; }; echo whole >result\n");
  const auto job = lab.submit({"--continue", "--gpus=1"}, R"sh(
    echo $PPID >supervisor; echo half >result
    gpuq farm runs & echo $! >farm; wait
    gpuq stage cp result analysis & echo $! >stage; wait)sh");
  lab.process_in("run");
  const auto farm = lab.process_in("farm");
  kill_now(lab.daemon());
  kill_now(lab.process_in("supervisor"));
  kill_now(farm);
  // Until the stage has either run, or settled down to wait.
  ASSERT_TRUE(eventually([&] {
    return lab.shell("test -e analysis || grep -q '(gpuq) S' /proc/$(cat stage)/stat").status == 0;
  }));
  EXPECT_EQ(lab.wait(job), 0) << lab.output(job);
  EXPECT_EQ(lab.read("analysis"), "whole\n");
}

// The recipe of docs/continue.md. The first input cannot end by itself.
TEST(ContinuedProgram, LammpsIsHaltedThroughAFileAndResumedByASecondInput) {
  const QueueLab lab;
  if (lab.shell("type lmp").status != 0) GTEST_SKIP() << "LAMMPS is not installed";
  const std::string run =
      "fix 1 all nve\nvariable stop equal is_file(STOP)\nfix stop all halt 10 v_stop > 0 error "
      "continue\nshell touch ready\n";
  lab.folder.write(
      "start.in",
      "lattice fcc 0.8\nregion box block 0 3 0 3 0 3\ncreate_box 1 box\ncreate_atoms 1 box\nmass 1 1\n"
      "pair_style lj/cut 2\npair_coeff 1 1 1 1\n" +
          run + "run 900000000 upto\nwrite_restart md.restart\n");
  lab.folder.write("resume.in", "read_restart md.restart\nprint \"from $(step)\" file resumed\n");
  lab.folder.write("run-lammps",
                   "#!/bin/bash\nrm -f STOP\ntrap 'touch STOP' USR1\nlmp -in \"$1\" &\nwait $! || wait $!\n");
  const auto job = lab.submit(
      {"--continue-signal=USR1", "--continue-file=md.restart", "--continue-with=./run-lammps resume.in"},
      "./run-lammps start.in; touch after");
  requeue_when_there(lab, "ready", job);
  EXPECT_EQ(lab.wait(job), 0) << lab.output(job);
  EXPECT_THAT(lab.read("resumed"), testing::MatchesRegex("from [1-9][0-9]*0\n"));
  EXPECT_FALSE(exists(lab.folder / "after"));
}

}  // namespace
}  // namespace gpuq::test
