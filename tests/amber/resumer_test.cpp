#include <set>

#include "bench.h"
#include "md/log_scanner.h"

namespace gpuq::test {
namespace {

using AmberStage = AmberBench;

TEST_F(AmberStage, EveryFrameIsWrittenOnceWhereverItIsKilled) {
  const auto input = lab.read("md.in");
  for (const auto& [death, step] : {std::pair("10 after", 0),
                                    {"20 numbered", 0},
                                    {"35 after", 20},
                                    {"20 before", 20},
                                    {"40 numbered", 40},
                                    {"40 frame", 60},
                                    {"20 after", 80}}) {
    EXPECT_NE(run(fmt::format("DIE_AT='{}'", death)), 0);
    amber.tidy(stage);
    EXPECT_EQ(saved(), step) << death;
    EXPECT_FALSE(complete());
  }
  EXPECT_EQ(run(), 0);
  EXPECT_TRUE(complete());
  EXPECT_EQ(frames(), all_frames);
  EXPECT_THAT(lab.read("md.rst7"), HasSubstr("2.0000000E-01\n   1.1000000"));
  EXPECT_EQ(lab.read("md.in"), input);
  amber.tidy(stage);
  EXPECT_EQ(listing("*rst7_*"), "md.part0005.rst7_20\n");

  const auto log = md::read_log(lab.folder / "md.part0003.out").at(0);
  EXPECT_EQ(log.resumed_step, 40);
  EXPECT_EQ(log.step, 70);
  EXPECT_EQ(log.last_step, 100);
}

TEST_F(AmberStage, PreparingAgainChangesNothing) {
  run("DIE_AT='55 after'");
  const auto first = prepare();
  EXPECT_EQ(prepare().command, first.command);
  EXPECT_THAT(shell_join(first.command),
              testing::EndsWith(" -O -i md.rst7.part0002.mdin -p top -c md.rst7_40 -r md.part0002.rst7 -x "
                                "md.part0002.crd -o md.part0002.out"));
  EXPECT_EQ(frames(), "1.010 1.020 1.030 1.040 ");
}

TEST_F(AmberStage, EachPartHasNoiseOfItsOwn) {
  write_input("nstlim=100, ntwr=20, ntt=3, ig=7");
  std::set<std::int64_t> seeds{8, 9};  // Those of the replicas beside it.
  for (int part = 1; part <= 3; ++part) {
    run("DIE_AT='25 after'");
    const auto input = md::amber::read_mdin(lab.folder / fmt::format("md.rst7.part000{}.mdin", part));
    EXPECT_TRUE(seeds.insert(input.control().whole("ig").value()).second);
  }
  EXPECT_TRUE(seeds.contains(7));
}

TEST_F(AmberStage, RestartsComeOftenEnoughAndAtFrames) {
  for (const auto& [settings, interval] : {std::pair("ntwx=500", 2000),
                                           {"ntwx=300, ntwr=1000000", 1800},
                                           {"ntwx=300, ntwr=500", 300},
                                           {"ntwx=5000, ntwe=2000", 10'000},
                                           {"ntwx=300, ntwr=-500", 500}}) {
    write_input(fmt::format("nstlim=1000000, {}", settings));
    lab.shell("rm -f *.mdin");
    stage.memo.clear();
    prepare();
    EXPECT_EQ(md::amber::read_mdin(lab.folder / "md.rst7.part0001.mdin").control().whole("ntwr"), -interval)
        << settings;
  }
}

TEST_F(AmberStage, NumberedRestartsThatTheUserWantsAreKept) {
  write_input("nstlim=100, ntwx=10, ntwr=-15");
  run("DIE_AT='80 after'");
  amber.tidy(stage);
  EXPECT_EQ(saved(), 60);
  EXPECT_EQ(listing("*rst7_*"), "md.rst7_15 md.rst7_30 md.rst7_45 md.rst7_60 md.rst7_75\n");
  run();
  EXPECT_EQ(frames(), all_frames);
}

TEST_F(AmberStage, ADamagedRestartGivesWayToTheOneBefore) {
  run("DIE_AT='85 after'");
  amber.tidy(stage);
  EXPECT_EQ(listing("*rst7_*"), "md.rst7_60 md.rst7_80\n");
  lab.shell("truncate -s 100 md.rst7_80");
  EXPECT_THAT(prepare().notices,
              testing::Contains("md.rst7_80 is passed over for md.rst7_60: it is cut short"));
  run();
  EXPECT_EQ(frames(), all_frames);
}

TEST_F(AmberStage, NeverBeginsAgainOverResults) {
  run("DIE_AT='85 after'");
  amber.tidy(stage);
  lab.shell("mkdir .copy; cp -a * .copy");
  for (const auto& [harm, message] :
       {std::pair("rm md.rst7*_*", "it came to step 80, but its restart files, md.rst7_STEP, are missing"),
        {"truncate -s 100 md.rst7_*", "md.rst7_80 cannot be used: it is cut short"},
        {"rm md.crd", "md.crd is missing, or lacks frames"},
        {"rm *.mdin", "md.rst7.part0001.mdin is missing"},
        {"sed -i s/igb=1/igb=5/ md.in", "have changed since this run began"}}) {
    const auto before = lab.shell(fmt::format("cp -a .copy/* .; {}; cksum *", harm)).out;
    EXPECT_THAT([&] { prepare(); }, fails_with(message));
    EXPECT_EQ(lab.shell("cksum *").out, before);
  }
}

TEST_F(AmberStage, InputsMayBeMadeAgainByTheScript) {
  run("DIE_AT='55 after'");
  lab.shell("sed -i 's/DATE = 1/DATE = 2/' top; sed -i 's/$/\\r/' md.in; rm start.rst7");
  EXPECT_EQ(run(), 0);
  EXPECT_EQ(frames(), all_frames);
}

TEST_F(AmberStage, TheSeedMayChangeWithinAJobButNotBetweenJobs) {
  write_input("nstlim=100, ntwr=20, ig=7");
  run("DIE_AT='55 after'");
  write_input("nstlim=100, ntwr=20, ig=8123");
  EXPECT_NO_THROW(prepare());
  stage.memo.clear();
  EXPECT_THAT([&] { prepare(); }, fails_with("is of an earlier run"));
}

TEST_F(AmberStage, AFinishedOneStaysSoWhateverBecomesOfItsOutputs) {
  run();
  lab.shell("mkdir done; mv md.out md.crd done");
  EXPECT_TRUE(complete());
  lab.folder.write("md.out", "gpuq continuation 1: from step 0, inputs 123\n");
  EXPECT_TRUE(complete());
}

TEST_F(AmberStage, ADamagedTrajectoryIsNoReasonToBeginAgain) {
  write_input("nstlim=2000, ntwx=1, ntwr=-500");
  run("DIE_AT='1600 after'");
  const auto before = lab.shell("truncate -s 3 md.crd; cksum *").out;
  EXPECT_THAT([&] { prepare(); }, fails_with("md.crd is missing, or lacks frames from before md.rst7_1500"));
  EXPECT_EQ(lab.shell("cksum *").out, before);
}

TEST_F(AmberStage, PartsOfAnEarlierRunAreNotJoinedToANewOne) {
  command.emplace_back("-O");
  lab.folder.write("md.part0002.crd", "old");
  EXPECT_THAT([&] { prepare(); }, fails_with("md.part0002.crd is of an earlier run"));
}

TEST_F(AmberStage, EnergiesAreCutBetweenTheirLongerRowsUnderSurfaceTension) {
  write_input("nstlim=100, ntwe=10, ntwr=20, csurften=3");
  run("DIE_AT='55 after'");
  lab.shell("seq 1001 1066 > mden");
  prepare();
  EXPECT_EQ(lab.shell("tail -n 1 mden").out, "1055\n");
}

TEST_F(AmberStage, AnotherJobTakesUpTheSameRunAndNoOther) {
  command.emplace_back("-O");
  run("DIE_AT='55 after'");
  stage.memo.clear();
  EXPECT_EQ(run(), 0);
  EXPECT_EQ(frames(), all_frames);
  stage.memo.clear();
  EXPECT_THAT(prepare().command, IsEmpty());
  stage.memo.clear();
  lab.folder.write("start.rst7", "start\n    4\n   2.0000000\n");
  EXPECT_THAT([&] { prepare(); }, fails_with("md.rst7 is of an earlier run with --continue"));
}

TEST_F(AmberStage, ARunThatSavedNothingMayBeCorrected) {
  command.emplace_back("-O");
  run("DIE_AT='1 after'");
  stage.memo.clear();
  write_input("nstlim=100, ntwx=10");
  EXPECT_EQ(run(), 0);
  EXPECT_EQ(frames(), all_frames);
}

TEST_F(AmberStage, AnOldLogIsNotThisRunsEnd) {
  lab.shell(shell_join(command));
  EXPECT_THAT([&] { prepare(); }, fails_with("md.out is there already", "-O"));
  command.emplace_back("-O");
  prepare();
  EXPECT_FALSE(complete());
}

TEST_F(AmberStage, AMinimisationRunsInOnePiece) {
  write_input("imin=1, nstlim=100");
  EXPECT_TRUE(prepare().runs_whole);
  run("DIE_AT='60 after'");
  EXPECT_EQ(saved(), 0);
  EXPECT_EQ(run(), 0);
  EXPECT_TRUE(complete());
  EXPECT_THAT(lab.read("md.rst7"), HasSubstr("1.1000000"));
}

TEST_F(AmberStage, WhatCannotBeContinuedIsRefusedBeforeAnythingIsWritten) {
  const auto plain = command;
  for (const auto& [more, message] : {std::pair(Words{"-ng", "4", "-groupfile", "groups"}, "with -groupfile"),
                                      {{"-A"}, "with -A"},
                                      {{"-c", "./md.rst7"}, "md.rst7 after both -c and -r"},
                                      {{"-ref", "md.rst7"}, "md.rst7 after both -ref and -r"},
                                      {{"-p", "md.in"}, "md.in is not an Amber topology"}}) {
    command = plain;
    command.insert(command.end(), more.begin(), more.end());
    EXPECT_THAT([&] { prepare(); }, fails_with(message));
  }
  command = plain;
  write_input("nstlim=100, jar=1");
  EXPECT_THAT([&] { prepare(); }, fails_with("jar=1 (", "md.in, line 3)", "GPUQ_UNCUT=1"));
  EXPECT_EQ(listing("*"), "md.in start.rst7 top\n");
}

}  // namespace
}  // namespace gpuq::test
