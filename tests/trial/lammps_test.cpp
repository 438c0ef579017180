#include "trial/bench.h"

namespace gpuq::test {
namespace {

constexpr const char* small_crystal = R"(lattice fcc 5.3
region box block 0 3 0 3 0 3
create_box 1 box
create_atoms 1 box
mass 1 40
)";

TEST(LammpsTrial, TimesTheLongestRunAndLeavesTheProjectAlone) {
  Bench bench;
  if (!bench.has("lmp")) GTEST_SKIP() << "needs lmp";
  bench.folder.write(
      "make.in",
      fmt::format("units real\n{}write_restart start.20\nwrite_dump all atom first.dump\n", small_crystal));
  ASSERT_EQ(bench
                .shell("lmp -in make.in && echo damaged | tee start.3 {a,b,c,d,e,f}.out && ln -s ../a.out "
                       "run/link && mkdir run/temp")
                .status,
            0);
  bench.folder.write("force field/argon.in",
                     "pair_style lj/cut 7\r\npair_coeff * * &\r\n 0.24 3.4 # argon\r\nlog ../b.out\r\n");
  bench.folder.write("run/in.argon", R"lmp(variable up string ..
variable steps equal 2000
variable first file ../first.dump
next first
read_restart ${up}/start.*
if "${steps} > 5" then "include '../force field/argon.in'" "print 'a / b' append ../c.out" else "print none"
shell mkdir frames
shell rm ../e.out
if "${steps} < 5" then "read_restart absent" "include absent"
compute heat all temp/com
read_dump ../first.dump ${first} x y z
minimize 0 0 10 10
write_data ${root}/d.out
velocity all create 50 1
fix move all nve
variable i loop 2
label again
dump d all atom 5 frames/${i}.*.dump
run 10 every 5 "shell rm ../e.out"
undump d
next i
jump in.argon again
dump d all atom 1000 link
fix say all print 1000 "at $(step)" file ${root}/e.out screen no
restart 5000 ../f.out ../a.out
timestep 4
run ${steps}
run 5
shell rm ../f.out
)lmp");
  const auto benchmark =
      bench.study({"lmp", "-var", "root", bench.folder.path(), "-log", "../a.out", "<", "in.argon"});
  EXPECT_THAT(benchmark.notes, testing::Contains(HasSubstr("in.argon, line 27")));
  const auto result = bench.attempt(benchmark);
  EXPECT_GT(result.speed, 0.0) << result.failure;
  EXPECT_EQ(result.unit, "ns/day");
  EXPECT_EQ(result.atoms, 108);
  EXPECT_EQ(result.gpus_used, 0);
  EXPECT_THAT(os::read_file(bench.trial / "gpuq-screen.log"), testing::ContainsRegex("Time step +: 4"));
}

TEST(LammpsTrial, AFailureAfterAnEarlierStageGivesNoSpeed) {
  Bench bench;
  if (!bench.has("lmp")) GTEST_SKIP() << "needs lmp";
  bench.folder.write("run/in", fmt::format("{}run 5\nfix 1 all nonsense\nrun 50\n", small_crystal));
  const auto result = bench.attempt(
      bench.study_as({.program = bench.shell("printf %s $(command -v lmp)").out}, {"lmp", "-in", "in"}));
  EXPECT_EQ(result.speed, std::nullopt);
  EXPECT_THAT(result.failure, HasSubstr("nonsense"));
}

TEST(LammpsTrial, RefusesWhatItCannotMakeSafe) {
  const Bench bench;
  bench.folder.write("run/names", "/somewhere\n");
  for (const std::string line :
       {"shell cd ..", "if '1 > 0' then 'shell mv a b'", "python f invoke", "jump other", "include in",
        "fix 1 all plumed plumedfile p", "read_data absent", "read_data ${v}", "${v} a",
        "fix 1 all novel ${v}", "partition yes 1 include names"}) {
    bench.folder.write("run/in", "variable v file names\n" + line + "\nrun 5\n");
    EXPECT_THAT([&] { bench.study_as({}, {"lmp", "-in", "in"}); }, fails_with("in, line 2:")) << line;
  }
  bench.folder.write("run/in", "minimize 0 0 9 9\nrun 0\n");
  EXPECT_THAT([&] { bench.study_as({}, {"lmp", "-in", "in"}); }, fails_with("no `run`"));
}

TEST(LammpsTrial, RefusesAnInputThatGrowsWithoutEnd) {
  const Bench bench;
  std::string doubling = "variable a string x\n";
  for (int times = 0; times < 50; ++times) doubling += "variable a string $a$a\n";
  for (const auto& [text, cause] : {std::pair(doubling, "longer than the limit of 1M"),
                                    {"include in" + std::string(70'000, '\n'), "200000 lines"},
                                    {"include in\n#" + std::string(1 << 20, ' '), "limit of 8M"}}) {
    bench.folder.write("run/in", text + "\nrun 5\n");
    EXPECT_THAT([&] { bench.study_as({}, {"lmp", "-in", "in"}); }, fails_with(cause));
  }
}

TEST(LammpsTrial, VariantsFollowThePackagesAndKeepTheirOptions) {
  const Bench bench;
  bench.folder.write("run/in", "run 5\n");
  const auto benchmark = bench.study_as({.gpu = true, .mpi = true, .features = {"GPU", "KOKKOS"}},
                                        {"lmp", "-sf", "gpu", "-pk", "gpu", "4", "neigh", "no", "-i", "in"});
  EXPECT_THAT(variants_text(benchmark, {.gpus = 2, .cpus = 5, .cores = 5}),
              ElementsAre("GPU package: --ranks=4 lmp -i in -sf gpu -pk gpu 2 neigh no",
                          "GPU package, a rank for each GPU: --ranks=2 lmp -i in -sf gpu -pk gpu 2 neigh no",
                          "KOKKOS: --ranks=2 lmp -i in -sf kk",
                          "KOKKOS, half lists: --ranks=2 lmp -i in -sf kk -pk kokkos newton on neigh half"));
  EXPECT_THAT(variants_text(benchmark, {.cpus = 4, .cores = 4}), ElementsAre(": --ranks=4 lmp -i in"));
}

}  // namespace
}  // namespace gpuq::test
