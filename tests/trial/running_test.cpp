// What holds for the trials of any engine.

#include "os/process.h"
#include "os/write_fence.h"
#include "trial/bench.h"

namespace gpuq::test {
namespace {

// With this script in LAMMPS's place.
std::string prepare_script(Bench& bench, const std::string& script) {
  bench.folder.write("run/in", "run 5\n");
  const auto benchmark =
      bench.study_as({.program = bench.folder.write("lmp", "#!/bin/bash\n[ $1 = -h ] && exit\n" + script)},
                     {"lmp", "-in", "in"});
  return bench.prepare(benchmark, {.command = benchmark.subject.command});
}

TEST(Trial, LandlockStopsAWriteThatNoInputShows) {
  if (!os::make_write_fence({})) GTEST_SKIP() << "this kernel has no Landlock";
  Bench bench;
  bench.folder.write("kept", "precious");
  const auto script = fmt::format("echo own >gpuq-own && mktemp && cd {} && ! rm kept && echo spoilt >kept",
                                  shell_quote(bench.folder.path().native()));
  bench.shell("GPUQ_TRIAL_LANDLOCK= " + prepare_script(bench, script));
  EXPECT_EQ(bench.read("kept"), "precious");
  EXPECT_EQ(os::read_file(bench.trial / "gpuq-own"), "own\n");
  EXPECT_THAT(md::read_trial(bench.trial).failure, HasSubstr("Permission denied"));

  bench.shell(prepare_script(bench, script));
  EXPECT_EQ(bench.read("kept"), "");
}

TEST(Trial, ASignalEndsAllOfIt) {
  Bench bench;
  const auto command = prepare_script(bench, "setsid sleep 300 & echo $! >gpuq-pid; wait");
  const auto pid = bench.trial / "gpuq-pid";
  bench.shell(fmt::format("{} & until [ -s {} ]; do sleep 0.05; done; kill $!; wait", command,
                          shell_quote(pid.native())));
  EXPECT_EQ(md::read_trial(bench.trial).failure, "it was stopped by SIGTERM");
  EXPECT_TRUE(eventually([&] { return !os::find_process(std::stoi(os::read_file(pid))); }));
}

TEST(Trial, SaysWhetherItHadMps) {
  Bench bench;
  bench.shell(prepare_script(bench, "true"));
  EXPECT_FALSE(md::read_trial(bench.trial).under_mps);
  bench.shell("CUDA_MPS_PIPE_DIRECTORY=$PWD/pipes " + prepare_script(bench, "true"));
  EXPECT_TRUE(md::read_trial(bench.trial).under_mps);
}

TEST(Trial, OnlyAFolderThatWasPreparedIsUsed) {
  const Bench bench;
  bench.folder.write("run/in", "run 5\n");
  EXPECT_THAT(bench.gpuq({"trial", "run"}).err, HasSubstr("holds no trial"));
  const auto benchmark = bench.study_as({}, {"lmp", "-in", "in"});
  EXPECT_THAT([&] { md::prepare_trial(benchmark, {.command = {"lmp"}}, bench.folder / "run", Seconds(1)); },
              fails_with("empty folder"));
  EXPECT_EQ(bench.shell("ls run").out, "in\n");
  EXPECT_THAT(md::read_trial(bench.folder / "run").failure, HasSubstr("before it had a result"));
}

TEST(Trial, TheFingerprintIsOfTheInputsAlone) {
  const Bench bench;
  const auto fingerprint = [&](const std::string& data, const std::string& size) {
    bench.folder.write("run/in", "read_data data\nrun 5\n");
    bench.folder.write("run/data", data);
    return bench.study_as({}, {"lmp", "-in", "in", "-var", "size", size}).fingerprint;
  };
  const auto first = fingerprint("atoms", "1");
  bench.folder.write("run/log.lammps", "a run");
  EXPECT_EQ(fingerprint("atoms", "1"), first);
  EXPECT_NE(fingerprint("other", "1"), first);
  EXPECT_NE(fingerprint("atoms", "2"), first);
}

TEST(Trial, HugeInputsAndOtherProgramsAreRefused) {
  const Bench bench;
  bench.shell("truncate -s 5G run/topol.tpr");
  EXPECT_THAT([&] { bench.study_as({}, {"gmx", "mdrun"}); }, fails_with("topol.tpr", "at most 4G"));
  EXPECT_THAT([&] { bench.study_as({}, {"matlab", "-batch", "a"}); }, fails_with("MATLAB"));
  EXPECT_THAT([&] { bench.study_as({}, {"./run.sh"}); }, fails_with("cannot tune run.sh"));
}

}  // namespace
}  // namespace gpuq::test
