#include "trial/bench.h"

namespace gpuq::test {
namespace {

Words amber_command(const std::string& program, const Words& more = {}) {
  Words command{program, "-O", "-i", "md.in", "-p", "system.prmtop", "-c", "system.rst7"};
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

// It has restraints, and its outputs are already there, in three folders.
md::Benchmark study_awkward_amber(const Bench& bench, const std::string& program) {
  bench.copy_inputs("amber");
  bench.folder.write("dist.rst", " &rst iat=2,19, r1=0, r2=4, r3=8, r4=20, rk2=1, rk3=1 /\n");
  bench.folder.write(
      "run/md.in",
      fmt::format("Restrained\r\n &cntrl nstlim=3, dt=0.001, ntb=0, igb=1, cut=999, ntpr=50000,\r\n"
                  " ntwx=10, ntwr=10, nmropt=1, ntr=1, restraint_wt=1, restraintmask='@CA,C' /\r\n"
                  " &wt type='DUMPFREQ', istep1=5 /\r\n &wt type='END' /\r\n"
                  "DISANG=../dist.rst\r\nDUMPAVE = {}\r\nLISTOUT=POUT\r\n",
                  (bench.folder / "dist.dat").native()));
  bench.shell("echo precious | tee dist.dat md.nc run/{mdout,mdinfo,restrt}");
  return bench.study(amber_command(program, {"-ref", "system.rst7", "-x", "../md.nc", "-r", "system.rst7"}));
}

TEST(AmberTrial, TimesRealSanderAndLeavesTheProjectAlone) {
  Bench bench;
  if (!bench.has("sander")) GTEST_SKIP() << "needs AmberTools' sander on PATH";
  const auto benchmark =
      study_awkward_amber(bench, os::find_program("sander", bench.environment["PATH"], {}).value());
  const auto result = bench.attempt(benchmark);
  EXPECT_GT(result.speed, 0.0) << result.failure;
  EXPECT_EQ(result.gpus_used, 0);
  EXPECT_EQ(result.atoms, 22);

  bench.shell("sed -i 's|@CA,C|@/C|' run/md.in");
  EXPECT_THAT(bench.attempt(bench.study(benchmark.subject.command)).failure, HasSubstr("illegal symbol"));
}

TEST(AmberTrial, EachSeatGetsItsOwnProgram) {
  Bench bench;
  const auto benchmark = study_awkward_amber(bench, Bench::stand_in("pmemd.cuda"));
  EXPECT_EQ(benchmark.atoms, 22);
  EXPECT_EQ(md::variants_for(benchmark, {.gpus = 1, .cpus = 8, .cores = 8}).useful_cores, 1);
  EXPECT_EQ(bench.attempt(benchmark, {.gpus = 1}).speed, 27.0);
  EXPECT_THAT(os::read_file(bench.trial / "gpuq-mdin"), HasSubstr("mdinfo_flush_interval=1"));
  EXPECT_EQ(bench.attempt(benchmark).gpus_used, 0);
  if (!bench.has("mpirun")) GTEST_SKIP() << "two cards need mpirun";
  const auto both = bench.attempt(benchmark, {.gpus = 2, .cpus = 2, .cores = 2});
  EXPECT_EQ(both.speed, 33.0) << both.failure;
  EXPECT_EQ(both.gpus_used, 2);
}

TEST(AmberTrial, AFailureHasItsCause) {
  Bench bench;
  bench.copy_inputs("amber");
  const auto benchmark = bench.study(amber_command(Bench::stand_in("pmemd.cuda")));
  EXPECT_EQ(bench.shell(bench.prepare(benchmark, {.command = benchmark.subject.command})).status, 1);
  EXPECT_THAT(md::read_trial(bench.trial).failure, HasSubstr("cudaGetDeviceCount failed"));
}

TEST(AmberTrial, RefusesWhatItCannotMakeSafe) {
  const Bench bench;
  bench.copy_inputs("amber");
  EXPECT_THAT([&] { bench.study_as({}, {"pmemd.MPI", "-ng", "2", "-groupfile", "g"}); },
              fails_with("group file"));
  for (const std::string lines : {" imin=1 /", " plumed=1 /", " numexchg=9 /",
                                  " / \n &smd output_file='../w' /", " /\nDISANG=absent"}) {
    bench.folder.write("run/md.in", "Title\n &cntrl\n" + lines + "\n");
    EXPECT_THAT([&] { bench.study_as({}, amber_command("pmemd")); },
                fails_with(fmt::format("md.in, line {}:", 3 + std::ranges::count(lines, '\n'))));
  }
}

}  // namespace
}  // namespace gpuq::test
