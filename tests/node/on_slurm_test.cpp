// Jobs on the nodes of a real Slurm. Its cards are simulated, and its nodes are all this computer.

#include "lsf_site/lsf_user.h"
#include "support/private_slurm.h"
#include "support/user_terminal.h"

namespace gpuq::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;

class NodeOnSlurm : public testing::Test {
 protected:
  void SetUp() override {
    GPUQ_NEEDS_SLURM();
    lab.out("mkdir node1 node2 node3");
    slurm.emplace(lab, Words{"--set", "TmpFS=" + (lab.folder / "%n").native()});  // For PMIx.
    lab.environment["SOURCE"] = source_path("");
    // Open MPI's shared memory goes by host names, which these nodes have in common.
    lab.environment.insert({{"OMPI_MCA_btl", "self,tcp"},
                            {"OMPI_MCA_btl_tcp_if_include", "lo"},
                            {"OMPI_MCA_mpi_yield_when_idle", "1"},
                            {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                            {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}});
  }

  bool lacks(const std::string& programs) const { return lab.shell("type " + programs).status != 0; }

  LsfUser lab;
  std::optional<PrivateSlurm> slurm;
};

TEST_F(NodeOnSlurm, TheSitesExamplesRunUnchanged) {
  lab.environment["SITE"] = lab.folder / "site";
  for (const auto* engine : {"amber/bin/pmemd.cuda.MPI", "lammps/lmp", "namd/charmrun", "namd/namd2",
                             "gromacs/bin/gmx", "matlab/bin/matlab"}) {
    lab.folder.write(Path("site") / engine, R"(#!/bin/bash
      echo "${0##*/} sees $CUDA_VISIBLE_DEVICES of $LSB_HOSTS"
      for word; do [[ $word != *.log ]] || echo "${0##*/}" >"$word"; done
      touch "$SITE/started.$LSB_JOBID"
      while [[ -e $SITE && ! -e $SITE/go ]]; do sleep 0.2; done)");
  }
  lab.out("gpuq install -q $SITE/bin; mkdir inputs site/scratch");
  lab.configure(lab.out("grep ^scratch $SOURCE/examples/lsf-site/gpuq.toml | sed s,/opt/site,$SITE,") +
                "[slurm.queues]\ngpu = 'gpu-test'");
  lab.out(
      "for it in three-engines gromacs matlab gromacs matlab; "
      "do bsub <$SOURCE/examples/lsf-site/$it.bsub; done");
  lab.await_output("ls site/started.* | wc -l", "4\n");
  EXPECT_EQ(lab.out("bjobs -noheader -o 'stat queue' | xargs"), "RUN gpu RUN gpu RUN gpu RUN gpu PEND gpu\n");
  for (const std::string job : {"1", "2", "3", "4"}) {
    const auto place = lab.out("bjobs -noheader -o gpu_alloc " + job);
    EXPECT_THAT(lab.out("bpeek " + job), AllOf(HasSubstr("GPU allocation instance " + place),
                                               HasSubstr(fmt::format(" sees {} of node1\n", place.at(6)))));
  }

  lab.folder.write("site/go", "");
  lab.await_states("1 2 3 4 5", "DONE DONE DONE DONE DONE");
  EXPECT_EQ(lab.out("cat amber.1.log lammps.1.log; ls site/scratch"), "pmemd.cuda.MPI\nlmp\n1\n");
  EXPECT_THAT(lab.read("engines.1.out"), AllOf(HasSubstr("executed on host(s) <node1>, in queue <gpu>"),
                                               HasSubstr("Successfully completed.")));
}

TEST_F(NodeOnSlurm, GromacsHasALiveSpeedAndKeepsItsReport) {
  if (lacks("gmx")) GTEST_SKIP() << "needs GROMACS";
  lab.out("$SOURCE/examples/water-box box 900000000 >/dev/null");
  // Under srun it is no descendant of the job's script.
  lab.out("cd box; gpuq submit --gpus 2 srun gpuq launch --ranks 1 gmx mdrun -ntomp 1 -deffnm water");
  lab.await_output("gpuq report 1 | grep -cE '^  Speed +[0-9.]+ ns/day'", "1\n");
  EXPECT_THAT(lab.out("gpuq report 1"),
              AllOf(HasSubstr("is running at"), ContainsRegex("Node +node. +GPUs (0,1|2,3), linked by P2P")));
  EXPECT_THAT(lab.out("gpuq logs 1"), testing::StartsWith("gpuq: notice: Slurm gave this job GPUs"));

  lab.out("gpuq cancel --wait 1");
  EXPECT_EQ(lab.json({"report", "1"}, "/engine"), "gromacs");
}

TEST_F(NodeOnSlurm, ARunOverSeveralNodesIsStartedBySrunWithItsOwnMpi) {
  if (lacks("mpicc.openmpi mpicc.mpich")) GTEST_SKIP() << "needs Open MPI and MPICH";
  lab.out("for mpi in openmpi mpich; do mpicc.$mpi -o $mpi $SOURCE/tests/e2e/data/ranks.c; done");
  lab.out(R"(bsub -K -n 2 -R 'span[ptile=1]' -o wide 'echo $LSB_MCPU_HOSTS
      gpuq launch ./openmpi && lava.mvapich2.wrapper ./mpich && srun --mpi=pmix gpuq launch ./openmpi')");
  EXPECT_THAT(lab.read("wide"),
              AllOf(ContainsRegex("node. 1 node. 1\n"), ContainsRegex("<1\\*node.> <1\\*node.>"),
                    ContainsRegex("running: [^\n]*bin/srun [^\n]*--mpi=pmix "),
                    ContainsRegex("executing: [^\n]*bin/srun [^\n]*--mpi=pmi2 ")));
  EXPECT_EQ(lab.out("grep -c ' of 2: sum 3' wide"), "6\n");
  EXPECT_THAT(lab.out("gpuq report 1"), HasSubstr("The job has 2 nodes, and only node"));

  lab.out("bsub -K -n 2 -R 'span[hosts=1]' -o narrow 'gpuq launch ./openmpi && gpuq launch ./mpich'");
  EXPECT_EQ(lab.out("grep -c ' of 2: sum 3' narrow"), "4\n");
}

TEST_F(NodeOnSlurm, AFarmUsesTheCardsOfEveryNode) {
  // None ends until there is one on each card.
  lab.out(R"(for i in 1 2 3 4; do
               echo 'echo $SLURMD_NODENAME:$CUDA_VISIBLE_DEVICES >>places;' \
                    'until [ $(wc -l <places) -ge 4 ]; do sleep 0.2; done; echo $GPUQ_FARM_TASK; exit $GPUQ_FARM_TASK'
             done >list)");
  lab.out("gpuq submit --nodes 2 --gpus 2 gpuq farm --output logs --results results list");
  EXPECT_EQ(lab.wait("1"), 4) << lab.output("1");
  EXPECT_EQ(lab.out("sort -u places | wc -l; grep -c '\"host\":\"node' results; grep -hx . logs/*"),
            "4\n4\n1\n2\n3\n4\n");
}

TEST_F(NodeOnSlurm, AnInteractiveJobHasTheUsersStreamsAndEndsWithItsCommand) {
  const auto piped =
      lab.shell("echo typed | bsub -I -gpu num=1 'cat; echo $LSB_HOSTS $GPUQ_GPUS; echo aside >&2; exit 5'");
  EXPECT_EQ(piped.status, 5);
  EXPECT_THAT(piped.out, ContainsRegex("\ntyped\nnode. [0-3]\n$"));
  EXPECT_THAT(piped.err, ContainsRegex("<<Starting on node.>>\n.*aside\n$"));

  UserTerminal terminal(lab);
  terminal.type("bsub -Is bash --norc\n");
  ASSERT_TRUE(terminal.shows("<<Starting on node")) << terminal.screen();
  terminal.type("echo job $LSB_JOBID has $(stty size)\n");
  ASSERT_TRUE(terminal.shows("job 2 has 24 80")) << terminal.screen();
  terminal.hang_up();
  lab.await_states("1 2", "EXIT EXIT");

  lab.folder.write("flaky/squeue", R"sh(#!/bin/sh
      [ -e down ] || exec "$(command -pv squeue)" "$@"
      rm down; echo 'squeue: error: Unable to contact slurm controller (connect failure)' >&2; exit 1)sh");
  EXPECT_THAT(lab.out("touch down; PATH=$PWD/flaky:$PATH bsub -I echo patient && test ! -e down"),
              testing::EndsWith("\npatient\n"));
}

TEST(LimitsOnSlurm, AreTheSubmittersOnlyWhereTheSitePassesThemOn) {
  GPUQ_NEEDS_SLURM();
  LsfUser lab;
  const PrivateSlurm slurm(lab, {"--set", "PropagateResourceLimitsExcept=CPU"});
  lab.out("ulimit -S -t 900 -n 555; gpuq submit --wait -o limits sh -c 'ulimit -St; ulimit -Sn'");
  EXPECT_EQ(lab.read("limits"), lab.out("ulimit -Ht") + "555\n");
}

}  // namespace
}  // namespace gpuq::test
