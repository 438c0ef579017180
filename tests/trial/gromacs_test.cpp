#include "trial/bench.h"

namespace gpuq::test {
namespace {

const md::Build gmx_for_cuda{
    .program = "gmx", .version = "2022.5", .gpu = true, .gpu_support = "CUDA", .mpi = false};

// One test, since building the box takes longer than the runs.
TEST(GromacsTrial, TimesTheRealProgramAndLeavesTheProjectAlone) {
  Bench bench;
  if (!bench.has("gmx")) GTEST_SKIP() << "needs gmx";
  ASSERT_EQ(bench.shell(shell_quote(source_path("examples/water-box").native()) + " box 10").status, 0);
  bench.shell("echo precious | tee box/water.{log,edr,cpt} kept.trr; ln -s ../box/water.log run/md.log");
  const auto benchmark =
      bench.study({"gmx", "mdrun", "-deffnm", "../box/water", "-cpi", "-o", bench.folder / "kept.trr",
                   "--nsteps", "5", "-maxh", "24", "-nt", "64", "-nstlist", "10"});
  EXPECT_EQ(benchmark.atoms, 2652);
  EXPECT_THAT(benchmark.inputs, ElementsAre("../box/water.tpr"));
  EXPECT_THAT(benchmark.outputs, ElementsAre("../box/water", bench.folder / "kept.trr"));
  const auto result = bench.attempt(benchmark);
  EXPECT_GT(result.speed, 0.0) << result.failure;
  EXPECT_EQ(result.gpus_used, 0);
  EXPECT_EQ(bench.shell("ls " + bench.trial.native()).out,
            "gpuq-md.log\ngpuq-result-1.json\ngpuq-screen.log\n");
  EXPECT_THAT(os::read_file(bench.trial / "gpuq-md.log"), HasSubstr("resetting all time and cycle counters"));

  EXPECT_THAT([&] { bench.study({"gmx", "mdrun", "-s", "../box/minimise"}); },
              fails_with("integrator = steep"));
  bench.folder.write("run/topol.tpr", "damaged");
  EXPECT_THAT(bench.attempt(bench.study({"gmx", "mdrun"})).failure, Not(IsEmpty()));
}

TEST(GromacsTrial, VariantsFollowTheVersionAndKeepTheUsersOffloads) {
  const Bench bench;
  bench.folder.write("run/topol.tpr", "");
  const auto plain = bench.study_as(gmx_for_cuda, {"gmx", "mdrun", "-ntomp", "9", "-gpu_id", "3"});
  EXPECT_THAT(plain.notes, testing::Contains(HasSubstr("`-ntomp 9 -gpu_id 3` is left out")));
  EXPECT_THAT(variants_text(plain, {.gpus = 1}),
              ElementsAre(": gmx mdrun", "update on GPU: gmx mdrun -update gpu",
                          "update and bonded on GPU: gmx mdrun -update gpu -bonded gpu",
                          "bonded on GPU: gmx mdrun -bonded gpu"));

  auto build = gmx_for_cuda;
  build.version = "2024.1";
  const auto own = bench.study_as(build, {"gmx", "mdrun", "-bonded", "gpu"});
  EXPECT_THAT(variants_text(own, {.gpus = 1}),
              ElementsAre(": gmx mdrun -bonded gpu", "update on CPU: gmx mdrun -bonded gpu -update cpu"));
  EXPECT_THAT(variants_text(own, {}), ElementsAre(": gmx mdrun -nb cpu"));

  build.gpu = false;
  const auto none = md::variants_for(bench.study_as(build, {"gmx", "mdrun"}), {.gpus = 1});
  EXPECT_THAT(none.worth_trying, IsEmpty());
  EXPECT_EQ(none.why_none, "gmx cannot use a GPU: it is built without GPU support");
}

TEST(GromacsTrial, RefusesWhatItCannotMakeSafe) {
  const Bench bench;
  bench.folder.write("run/topol.tpr", "");
  for (const auto& [flag, value, reason] :
       std::vector<std::array<std::string, 3>>{{"-multidir", "a", "several runs"},
                                               {"-plumed", "plumed.dat", "may write to any file"},
                                               {"-rerun", "a.xtc", "no ns/day"},
                                               {"-novel", "../a.xvg", "`-novel ../a.xvg`"},
                                               {"-s", "absent", "no input file"},
                                               {"\u2013deffnm", "a", "typographic dash"},
                                               {">", "log", "one command alone"}}) {
    const Words command{"gmx", "mdrun", flag, value};
    EXPECT_THAT([&] { bench.study_as(gmx_for_cuda, command); }, fails_with(reason));
  }
}

}  // namespace
}  // namespace gpuq::test
