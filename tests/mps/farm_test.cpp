// `gpuq farm --per-gpu`, on a fake driver and a stand-in for MPS.

#include "mps/mps_lab.h"

namespace gpuq::test {
namespace {

using testing::SizeIs;

// Notes its cards and CPUs in N.has, and stays until N.go exists.
constexpr const char* gated_command =
    "n=$GPUQ_FARM_TASK; echo $GPUQ_GPUS $GPUQ_CPUS >$n.new; "
    "mv $n.new $n.has; until [ -e $n.go ]; do sleep 0.05; done";

std::string lane_of(const Lab& lab, int number) {
  const auto file = fmt::format("{}.has", number);
  EXPECT_TRUE(eventually([&] { return !lab.read(file).empty(); })) << number;
  return std::string(trim(lab.read(file)));
}

TEST(FarmPerGpu, SpreadsOverTheCardsFirstAndSharesOutTheirCores) {
  const QueueLab lab;
  std::string list;
  for (int line = 0; line < 7; ++line) list += fmt::format("{}\n", gated_command);
  lab.folder.write("list", list);
  const auto job = lab.submit({"--gpus", "2", "--cpus", "16"}, "gpuq farm --per-gpu 2 list");
  EXPECT_EQ(lane_of(lab, 1), "0 0-1,16-17");
  EXPECT_EQ(lane_of(lab, 2), "1 4-5,20-21");
  EXPECT_EQ(lane_of(lab, 3), "0 2-3,18-19");
  EXPECT_EQ(lane_of(lab, 4), "1 6-7,22-23");
  EXPECT_EQ(lab.read("5.has"), "");
  lab.folder.write("4.go", "");
  EXPECT_EQ(lane_of(lab, 5), lane_of(lab, 4));
  for (int number = 1; number <= 7; ++number) lab.folder.write(fmt::format("{}.go", number), "");
  EXPECT_EQ(lab.wait(job), 0);
  EXPECT_THAT(lab.output(job), HasSubstr("the cards are simulated, so no MPS daemon is started"));
}

TEST(FarmPerGpu, LaunchFitsALaneAndStepsWorkInIt) {
  const QueueLab lab;
  const std::string line = "gpuq launch --dry-run gmx mdrun -s water.tpr; gpuq srun --gres=gpu:1 true\n";
  lab.folder.write("list", line + line);
  const auto job = lab.submit({"--gpus", "1", "--cpus", "8"}, "gpuq farm --per-gpu 2 -o logs list");
  EXPECT_EQ(lab.wait(job), 0) << lab.output(job);
  for (const char* log : {"logs/1.out", "logs/2.out"}) {
    EXPECT_THAT(lab.read(log), HasSubstr("GPU 0 and 4 CPUs"));
    EXPECT_THAT(lab.read(log), Not(HasSubstr("CUDA_VISIBLE_DEVICES")));
  }
}

TEST(FarmPerGpu, RefusesWhatCannotWork) {
  const Lab lab;
  lab.folder.write("list", "touch ran\n");
  for (const auto& [line, complaint] : {std::pair{"CUDA_VISIBLE_DEVICES=0 gpuq farm --per-gpu 0 list", "'0'"},
                                        {"CUDA_VISIBLE_DEVICES=0 gpuq farm --per-gpu 49 list", "at most 48"},
                                        {"CUDA_VISIBLE_DEVICES=0 gpuq farm --per-gpu 17 list", "at most 16"},
                                        {"CUDA_VISIBLE_DEVICES= gpuq farm --per-gpu 2 list", "have none"}}) {
    const auto run = lab.shell(line);
    EXPECT_EQ(run.status, 1) << line;
    EXPECT_THAT(run.err, HasSubstr(complaint));
  }
  EXPECT_FALSE(exists(lab.folder / "ran"));
}

TEST(FarmPerGpu, CommandsJoinAPrivateDaemonAndFindTheirCard) {
  const MpsLab lab;
  lab.write_list(2, "gpuq launch cuda-witness; stat -c %a $CUDA_MPS_PIPE_DIRECTORY{,/..,/../log}");
  const auto run = lab.farm("--per-gpu 2 -o logs");
  EXPECT_EQ(run.status, 0) << run.err;
  for (const char* log : {"logs/1.out", "logs/2.out"}) {
    EXPECT_THAT(lab.read(log), testing::EndsWith(lab.gpus.uuid(1) + "\n700\n700\n700\n"));
    EXPECT_THAT(lab.read(log), Not(HasSubstr("warning")));
  }
  EXPECT_THAT(lab.journal.all("client"), SizeIs(2));
  lab.journal.expect_orderly_end();
}

TEST(FarmPerGpu, AStepInALaneFindsItsCardToo) {
  MpsLab lab;
  lab.leave_only(1, 4);
  lab.write_list(1, "gpuq srun --gres=gpu:1 cuda-witness");
  const auto job = lab.submit({"--gpus", "1"}, "gpuq farm --per-gpu 2 -o logs list");
  EXPECT_EQ(lab.wait(job), 0) << lab.output(job);
  EXPECT_EQ(lab.read("logs/1.out"), lab.gpus.uuid(1) + '\n');
  EXPECT_EQ(lab.field(job, "cause"), "null");
  lab.journal.expect_orderly_end();
}

TEST(FarmPerGpu, TakesTurnsWhenAskedOrWhenMpsFails) {
  for (const auto& [fault, cause] : {std::pair{"exit", "ended as it started (Unable to open the driver)"},
                                     {"no-server", "could not start (Failed to start : no CUDA-capable"}}) {
    MpsLab lab;
    lab.environment["FAKE_MPS_FAULT"] = fault;
    lab.write_list(2, "cuda-witness");
    const auto run = lab.farm("--per-gpu 2");
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(run.err, testing::AllOf(HasSubstr("take turns"), HasSubstr(cause)));
    EXPECT_THAT(run.out, HasSubstr(lab.gpus.uuid(1)));
    EXPECT_EQ(lab.farm("--per-gpu 2 --no-mps").status, 0);
    EXPECT_THAT(lab.journal.all("daemon"), SizeIs(1));
    EXPECT_THAT(lab.journal.remains(), IsEmpty());
  }
}

TEST(FarmPerGpu, SaysThatMpsIsNotInstalled) {
  if (mps::find_control_program()) GTEST_SKIP() << "it is installed here";
  MpsLab lab;
  lab.environment["PATH"].erase(0, lab.environment["PATH"].find(':') + 1);
  lab.write_list(2, "true");
  const auto run = lab.farm("--per-gpu 2");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err,
              HasSubstr("take turns on their cards (time-slicing): nvidia-cuda-mps-control is not on PATH"));
}

TEST(FarmPerGpu, AnExclusiveCardIsSharedOnlyThroughMps) {
  MpsLab lab;
  lab.set_exclusive(1);
  lab.write_list(2, "touch ran");
  lab.environment["FAKE_MPS_FAULT"] = "exit";
  for (const char* options : {"--per-gpu 2", "--per-gpu 2 --no-mps"}) {
    const auto run = lab.farm(options);
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.err, HasSubstr("GPU 1 is in exclusive-process mode"));
  }
  EXPECT_FALSE(exists(lab.folder / "ran"));
  lab.environment.erase("FAKE_MPS_FAULT");
  EXPECT_EQ(lab.farm("--per-gpu 2").status, 0);
}

TEST(FarmPerGpu, StartsNoMoreOnAnExclusiveCardOnceTheDaemonHasDied) {
  MpsLab lab(1);
  lab.set_exclusive(0);
  lab.write_list(3, gated_command);
  const auto job = lab.submit({"--gpus", "1"}, "gpuq farm --per-gpu 2 list");
  lane_of(lab, 2);
  kill_now(lab.journal.process("daemon"));
  ASSERT_TRUE(eventually([&] { return lab.output(job).find("has died") != std::string::npos; }));
  for (const char* gate : {"1.go", "2.go"}) lab.folder.write(gate, "");
  EXPECT_EQ(lab.wait(job), 1);
  EXPECT_THAT(lab.output(job), HasSubstr("-c DEFAULT`. No more commands start."));
  EXPECT_EQ(lab.read("3.has"), "");
  EXPECT_THAT(lab.journal.remains(), IsEmpty());
}

TEST(FarmPerGpu, AKilledFarmsClientsLeaveTheCardBeforeItsDaemonQuits) {
  const MpsLab lab;
  lab.write_list(2, "cuda-witness --stay");
  lab.shell("CUDA_VISIBLE_DEVICES=2 TMPDIR=$PWD gpuq farm --per-gpu 2 list & echo $! >farm.pid");
  EXPECT_TRUE(lab.journal.awaits("client", 2));
  kill_now(lab.process_in("farm.pid"));
  EXPECT_TRUE(eventually([&] { return lab.journal.remains().empty(); }));
  EXPECT_THAT(lab.journal.all("terminate"), SizeIs(2));
  lab.journal.expect_orderly_end();
}

TEST(FarmPerGpu, ItsDaemonOutlastsTheSignalsThatEndTheJob) {
  const MpsLab lab(1);
  lab.write_list(1, "trap 'cuda-witness; exit' TERM; touch ready; while :; do sleep 0.05; done");
  const auto job = lab.submit({"--gpus", "1"}, "gpuq farm --per-gpu 2 list");
  ASSERT_TRUE(eventually([&] { return exists(lab.folder / "ready"); }));
  lab.gpuq({"cancel", "--wait", job});
  EXPECT_THAT(lab.journal.all("client"), SizeIs(1));
  lab.journal.expect_orderly_end();
}

TEST(MpsKeeper, GivesUpOnADaemonThatHangs) {
  // A busy machine may start neither in time.
  for (const auto& [fault, answer] :
       {std::pair{"mute", "absent the MPS daemon was not ready within 1 seconds\n"},
        {"no-quit", "ready\n|absent the MPS .* was not ready within 1 seconds\n"}}) {
    MpsLab lab;
    lab.environment["FAKE_MPS_FAULT"] = fault;
    lab.shell("until [ -s said ]; do sleep 0.05; done | gpuq keep-mps --patience 1 mps >said 2>&1");
    EXPECT_THAT(lab.read("said"), testing::MatchesRegex(answer));
    EXPECT_THAT(lab.journal.remains(), IsEmpty());
    EXPECT_FALSE(exists(lab.folder / "mps"));
  }
}

}  // namespace
}  // namespace gpuq::test
