// Real GROMACS, LAMMPS, Open MPI and MPICH. They compute on the CPU.

#include "launch/answers.h"
#include "launch/stand_ins.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

using testing::ContainsRegex;

void expect_runs_on_one_and_two_ranks(const StandIns& lab) {
  const auto out = lab.batch("-n2 -c1", R"(cd box
      gpuq launch --ranks 1 gmx mdrun -s water -deffnm 'one thread' &&
      gpuq launch --ranks 2 gmx mdrun -s water -deffnm threads &&
      srun -n1 gpuq launch gmx_mpi mdrun -s water -deffnm process &&
      gpuq launch gmx_mpi mdrun -s water -deffnm processes &&
      srun gpuq launch gmx_mpi mdrun -s water -deffnm tasks)");
  for (const auto& [log, ranks] : std::map<std::string, std::string>{{"one thread", "1 MPI thread"},
                                                                     {"threads", "2 MPI threads"},
                                                                     {"process", "1 MPI process"},
                                                                     {"processes", "2 MPI processes"},
                                                                     {"tasks", "2 MPI processes"}}) {
    EXPECT_EQ(
        lab.shell(fmt::format("grep -oE '^Using [0-9]+ MPI [a-z]+|^Finished mdrun' 'box/{}.log'", log)).out,
        "Using " + ranks + "\nFinished mdrun\n")
        << out;
  }
}

// Behind a stand-in that claims GPU support.
void expect_input_to_decide_on_pme(const StandIns& lab) {
  const auto real = std::string(trim(lab.shell("command -v gmx").out));
  lab.folder.write("bin/gmx", fmt::format("#!/bin/sh\n[ $1 = dump ] && exec {} \"$@\"\nprintf {}\n",
                                          shell_quote(real), shell_quote(answers::gromacs_cuda)));
  const auto planned = [&](const std::string& input) {
    return lab.shell("gpuq launch --dry-run --gpus 2 gmx mdrun -ntomp 1 " + input).out;
  };
  EXPECT_THAT(planned("-deffnm box/water"),
              HasSubstr("gmx mdrun -ntmpi 2 -nb gpu -pme gpu -npme 1 -ntomp 1"));
  EXPECT_THAT(planned("-s box/minimise.tpr"), HasSubstr("gmx mdrun -ntmpi 2 -ntomp 1"));

  const auto made =
      lab.shell(fmt::format("cd box; echo 'energygrps = first' >>water.mdp; {{ echo '[ first ]'; seq 3; echo "
                            "'[ System ]'; seq $(sed -n 2p water.gro); }} >groups.ndx;"
                            "{} grompp -f water.mdp -c water.gro -p water.top -n groups.ndx -o groups.tpr",
                            shell_quote(real)));
  ASSERT_EQ(made.status, 0) << made.err;
  EXPECT_THAT(planned("-s box/groups"),
              testing::AllOf(HasSubstr("gmx mdrun"), testing::Not(HasSubstr("-nb gpu"))));
}

// One test, since building the box takes longer than the runs.
TEST(RealGromacs, RunsOnOneAndTwoRanksOfEitherKind) {
  const StandIns lab;
  if (lab.shell("command -v gmx && command -v gmx_mpi").status != 0) GTEST_SKIP() << "needs gmx and gmx_mpi";
  const auto made = lab.shell(shell_quote(source_path("examples/water-box").native()) + " box 10");
  ASSERT_EQ(made.status, 0) << made.err;
  expect_runs_on_one_and_two_ranks(lab);
  expect_input_to_decide_on_pme(lab);
}

TEST(RealLammps, RunsOnOneAndTwoRanks) {
  const StandIns lab;
  if (lab.shell("command -v lmp").status != 0) GTEST_SKIP() << "LAMMPS is not installed";
  lab.folder.write("my melt", os::read_file(source_path("tests/e2e/data/melt.lmp")));
  EXPECT_THAT(lab.batch("-n1", "gpuq launch lmp <'my melt'"), HasSubstr(" on 1 procs for 20 steps"));
  EXPECT_THAT(lab.batch("-n2", "gpuq launch lmp -in 'my melt'"), HasSubstr(" on 2 procs for 20 steps"));
  EXPECT_THAT(lab.shell("LSB_HOSTS='n1 n1' lava.mvapich2.wrapper lmp -in 'my melt'").out,
              ContainsRegex("^executing: .* -np 2 lmp -in 'my melt'\n.* on 2 procs for 20 steps"));
}

// Debian's suffix for each MPI's commands.
class RealMpi : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (lab.shell("command -v mpicc." + GetParam()).status != 0)
      GTEST_SKIP() << GetParam() << " is not installed";
  }

  void put_first_on_path() const {
    lab.folder.write("bin/mpirun", fmt::format("#!/bin/sh\nexec mpirun.{} \"$@\"\n", GetParam()));
  }

  StandIns lab;
};

TEST_P(RealMpi, AProgramGetsTheLauncherOfTheLibraryThatItLinks) {
  const auto built = lab.shell(fmt::format("mpicc.{} -o ranks {}", GetParam(),
                                           shell_quote(source_path("tests/e2e/data/ranks.c").native())));
  ASSERT_EQ(built.status, 0) << built.err;
  EXPECT_EQ(lab.batch("-n2", "gpuq launch ./ranks 2>/dev/null | sort"),
            "rank 0 of 2: sum 3, 2 on this node\nrank 1 of 2: sum 3, 2 on this node\n");

  const auto lone = lab.shell(
      "SLURM_STEP_ID=0 SLURM_JOBID=7 SLURM_NODELIST=gpuq-a SLURM_TASKS_PER_NODE=1 "
      "OMPI_MCA_plm_rsh_agent=false gpuq launch -n1 ./ranks");
  EXPECT_EQ(lone.out, "rank 0 of 1: sum 1, 1 on this node\n") << lone.err;

  const std::string other = GetParam() == "mpich" ? "mpirun.openmpi" : "mpirun.mpich";
  if (lab.shell("command -v " + other).status != 0) GTEST_SKIP() << other << " is not installed";
  EXPECT_THAT(lab.gpuq({"launch", other, "-np", "2", "./ranks"}).err,
              HasSubstr("each rank would run the whole simulation"));
}

TEST_P(RealMpi, ArgumentsArriveUnchanged) {
  put_first_on_path();
  lab.add("mine");
  for (const std::string last : {"-np", ":"}) {
    const auto run =
        lab.gpuq({"launch", "-n2", "./mine", "a  b", "it's", R"("$HOME")", "", "*", R"(\n;)", last, "z"});
    const auto line = R"(mine [a  b][it's]["$HOME"][][*][\n;][)" + last + "][z] on 0\n";
    EXPECT_EQ(lab.ran(), line + line) << run.err;
  }
}

// Off the first core, to which launchers like to pin ranks, and outside any gpuq job.
TEST_P(RealMpi, RanksStayOnTheCpusThatTheyWereGiven) {
  put_first_on_path();
  const auto last =
      std::string(trim(lab.shell(R"(grep -oP '^Cpus_allowed_list:.*\D\K\d+' /proc/self/status)").out));
  if (last == "0") GTEST_SKIP() << "there is only one CPU";
  const auto run =
      lab.shell("taskset -c " + last + " gpuq launch -n2 grep Cpus_allowed_list /proc/self/status");
  EXPECT_EQ(run.out, fmt::format("Cpus_allowed_list:\t{0}\nCpus_allowed_list:\t{0}\n", last)) << run.err;
}

// One task of a real Slurm job on two nodes. Open MPI is given no ssh to try.
TEST_P(RealMpi, RanksStayOnThisHostWhateverTheSchedulerCallsIt) {
  put_first_on_path();
  lab.environment.insert({{"SLURM_JOBID", "7"},
                          {"SLURM_NODELIST", "gpuq-a,gpuq-b"},
                          {"SLURM_NNODES", "2"},
                          {"SLURM_TASKS_PER_NODE", "1"},
                          {"OMPI_MCA_plm_rsh_agent", "false"}});
  const auto run = lab.shell("gpuq launch -n3 sh -c 'echo $OMPI_COMM_WORLD_LOCAL_SIZE$MPI_LOCALNRANKS'");
  EXPECT_EQ(run.out, "3\n3\n3\n") << run.err;
}

// KOKKOS looks at these variables, and the last that is set decides.
TEST_P(RealMpi, KokkosRanksCanTellWhichCardIsTheirs) {
  put_first_on_path();
  lab.folder.write("bin/lmp", fmt::format("#!/bin/sh\n[ $1 = -h ] && exec printf {}\n"
                                          "echo ${{OMPI_COMM_WORLD_LOCAL_RANK:-$SLURM_LOCALID}} \"$@\"\n",
                                          shell_quote(answers::lammps_kokkos)));
  EXPECT_EQ(lab.batch("--gres=gpu:2", "gpuq launch lmp -sf kk 2>/dev/null | sort"),
            "0 -k on g 2 -sf kk\n1 -k on g 2 -sf kk\n");
}

INSTANTIATE_TEST_SUITE_P(Launch, RealMpi, testing::Values("openmpi", "mpich"));

}  // namespace
}  // namespace gpuq::test
