#include "support/expect.h"
#include "support/slurm_jobs.h"

namespace gpuq::test {
namespace {

constexpr std::string_view three_ranks =
    "rank 0 of 3: sum 6, 3 on this node\nrank 1 of 3: sum 6, 3 on this node\n"
    "rank 2 of 3: sum 6, 3 on this node\n";

// Debian's suffix for each MPI's commands.
class Mpi : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (lab.shell("command -v mpicc." + GetParam()).status != 0)
      GTEST_SKIP() << GetParam() << " is not installed";
    const auto built = lab.shell(fmt::format("mpicc.{} -o ranks {}", GetParam(),
                                             shell_quote(source_path("tests/e2e/data/ranks.c").native())));
    ASSERT_EQ(built.status, 0) << built.err;
  }

  SlurmJobs lab;
};

TEST_P(Mpi, SrunsTasksAreOneRun) {
  EXPECT_EQ(lab.batch("-n3", "srun ./ranks | sort"), three_ranks);
  EXPECT_EQ(lab.shell("srun -n3 --mpi=none sh -c ./ranks | sort").out, three_ranks);
}

TEST_P(Mpi, ALoneTaskCanRunProgramsAndMpirunInTurn) {
  const std::string alone = "rank 0 of 1: sum 1, 1 on this node\n";
  const auto script = fmt::format("./ranks; ./ranks; mpirun.{} -n 3 ./ranks | sort", GetParam());
  const auto expected = alone + alone + std::string(three_ranks);
  EXPECT_EQ(lab.batch("-n3", "srun -n1 sh -c " + shell_quote(script)), expected);
  EXPECT_EQ(lab.shell("srun -n3 --pty bash", script).out, expected);
}

TEST_P(Mpi, ARankThatLeavesEndsTheStep) {
  const auto out = lab.batch("-n2", R"(
      srun ./ranks abort; echo "abort gave $?"
      srun ./ranks crash || echo crash failed
      srun sh -c '[ $SLURM_PROCID = 1 ] || exec ./ranks' || echo absence failed)");
  EXPECT_THAT(out, HasSubstr("StepId=1.0: task 1 called MPI_Abort"));
  EXPECT_THAT(out, HasSubstr("abort gave 7\n"));
  EXPECT_THAT(out, HasSubstr("task 1: Exited with exit code 9"));
  EXPECT_THAT(out, HasSubstr("crash failed\n"));
  EXPECT_THAT(out, HasSubstr("StepId=1.2: task 1 has ended, and the other MPI ranks need it"));
  EXPECT_THAT(out, HasSubstr("absence failed\n"));
}

// On this machine's real cores, with the job off the first, to which launchers like to pin ranks.
TEST_P(Mpi, MpirunWorksInAJobAndStaysOnItsCores) {
  lab.environment.erase("GPUQ_MACHINE");
  const auto out = lab.batch("-n1", fmt::format(R"(
      grep Cpus_allowed_list /proc/self/status >job-cpus
      mpirun.{} -n 3 sh -c './ranks && grep Cpus_allowed_list /proc/self/status >>rank-cpus' | sort)",
                                                GetParam()));
  EXPECT_EQ(out, three_ranks);
  const auto own = lab.read("job-cpus");
  EXPECT_EQ(lab.read("rank-cpus"), own + own + own);
  if (own == lab.shell("grep Cpus_allowed_list /proc/self/status").out)
    GTEST_SKIP() << "there is only one core";
}

INSTANTIATE_TEST_SUITE_P(Steps, Mpi, testing::Values("openmpi", "mpich"));

TEST(Ranks, WithACountOfCpusAreBoundToTheirOwn) {
  SlurmJobs lab;
  lab.environment.erase("GPUQ_MACHINE");
  const auto run = lab.shell("srun -n2 -c1 grep Cpus_allowed_list /proc/self/status | sort -u");
  if (run.err.find("Unable to allocate") != std::string::npos) GTEST_SKIP() << "there is only one CPU";
  EXPECT_THAT(run.out, testing::MatchesRegex("(Cpus_allowed_list:\t[0-9]+\n){2}"));
}

TEST(Lammps, TwoTasksAreOneSimulation) {
  const SlurmJobs lab;
  if (lab.shell("command -v lmp").status != 0) GTEST_SKIP() << "LAMMPS is not installed";
  const auto run = lab.shell("srun -n2 lmp | grep -o 'on [0-9]* procs.*'",
                             os::read_file(source_path("tests/e2e/data/melt.lmp")));
  EXPECT_EQ(run.out, "on 2 procs for 20 steps with 256 atoms\n") << run.err;
}

TEST(Pmix, WithoutItsLibrarySeveralTasksGetAWarning) {
  SlurmJobs lab;
  lab.environment["LD_LIBRARY_PATH"] = lab.folder.write("broken/libpmix.so.2", "").parent_path();
  const auto several = lab.shell("srun -n2 true");
  EXPECT_EQ(several.status, 0);
  EXPECT_THAT(several.err,
              HasSubstr("warning: a program that uses Open MPI will fail, or run as 2 separate"));
  EXPECT_EQ(lab.shell("srun true").err, "");
}

}  // namespace
}  // namespace gpuq::test
