// `gpuq launch` in gpuq's own jobs, with stand-ins for the engines.

#include "launch/answers.h"
#include "launch/stand_ins.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

TEST(Launch, PrintsTheRealCardsAndGivesTheProgramItsOwnNumbers) {
  const StandIns lab;
  lab.add("bin/namd3", answers::namd_3);
  lab.start({"--gpus=2"});
  EXPECT_EQ(lab.batch("--gres=gpu:2", "gpuq launch namd3 'my run.conf'"),
            "gpuq: using: GPUs 2,3 (P2P) and 16 CPUs of a simulated machine\n"
            "gpuq: running: namd3 +p16 +devices 0,1 'my run.conf'\n");
  EXPECT_EQ(lab.ran(), "namd3 [+p16][+devices][0,1][my run.conf] on 2,3\n");
}

TEST(Launch, ADryRunOnlyPrints) {
  const StandIns lab;
  lab.add("bin/pmemd.cuda");
  EXPECT_EQ(lab.batch("--gres=gpu:1 -n1 -c4", "gpuq launch --dry-run pmemd.cuda -O 2>/dev/null"),
            "# GPU 0 and 4 CPUs of a simulated machine\npmemd.cuda -O\n");
  EXPECT_EQ(lab.ran(), "");
  EXPECT_THAT(lab.gpuq({"launch", "--dry-run", "lmp_absent"}).err, HasSubstr("no program 'lmp_absent' here"));
}

TEST(Launch, FollowsBsubsSlotsAndCards) {
  const StandIns lab;
  lab.add("bin/pmemd.MPI");
  lab.add("bin/pmemd.cuda.MPI");
  lab.add("bin/mpirun", "Intel(R) MPI Library for Linux* OS, Version 2021.9");
  lab.shell("bsub -K -o out -n 6 -gpu num=2",
            "#!/bin/bash\ngpuq launch pmemd.MPI -O\ngpuq launch pmemd.cuda.MPI -O\n");
  EXPECT_EQ(lab.ran(), "mpirun [-np][6][pmemd.MPI][-O] on 0,1\nmpirun [-np][2][pmemd.cuda.MPI][-O] on 0,1\n");
  EXPECT_THAT(lab.read("out"),
              HasSubstr("warning: pmemd.MPI will run on the CPU alone and leave 2 GPUs idle"));
}

TEST(Launch, InAStepIsOneOfItsRanksOrHasItsShare) {
  const StandIns lab;
  lab.add("bin/gmx_mpi", answers::gromacs_2016_mpi);
  const auto out = lab.batch("--gres=gpu:2 -n2 -c4", "srun gpuq launch gmx_mpi mdrun");
  const std::string rank = "gmx_mpi [mdrun][-ntomp][4][-gpu_id][01] on 0,1\n";
  EXPECT_EQ(lab.ran(), rank + rank);
  EXPECT_EQ(std::ranges::count(out, '\n'), 2) << "only the first rank speaks: " << out;

  lab.batch("--gres=gpu:2", "srun -n1 --gres=gpu:1 gpuq launch gmx_mpi mdrun");
  EXPECT_EQ(lab.ran(), "gmx_mpi [mdrun][-ntomp][8][-gpu_id][0] on 0\n");
}

TEST(Launch, InAFarmHasOnlyItsLane) {
  const StandIns lab;
  lab.add("bin/lmp", answers::lammps_gpu);
  lab.add("bin/namd3", answers::namd_3);
  lab.folder.write("in", "run 1\n");
  lab.folder.write("list", "gpuq launch lmp <in\ngpuq launch namd3 a\n");
  lab.batch("--gres=gpu:2 -n8", "gpuq farm list");
  EXPECT_EQ(lab.shell("sort ran").out,
            "lmp [-sf][gpu][-pk][gpu][1] on 0\nnamd3 [+p4][+devices][0][a] on 1\n");
}

TEST(Launch, AScriptMayPickAmongItsJobsCardsButNoOthers) {
  const StandIns lab;
  lab.add("bin/namd3", answers::namd_3);
  const auto out = lab.batch("--gres=gpu:2", R"(
      CUDA_VISIBLE_DEVICES=1 gpuq launch namd3 a
      CUDA_VISIBLE_DEVICES=2,3 gpuq launch namd3 b
      gpuq launch --gpus 1 namd3 +p1 c
      gpuq launch --gpus 3 namd3 d)");
  EXPECT_EQ(lab.ran(),
            "namd3 [+p8][+devices][0][a] on 1\nnamd3 [+p16][+devices][0,1][b] on 0,1\n"
            "namd3 [+devices][0][+p1][c] on 0\n");
  EXPECT_THAT(out, HasSubstr("was '2,3', which reaches beyond this job's cards"));
  EXPECT_THAT(out, HasSubstr("error: --gpus=3 is more than the 2 GPUs given here"));
}

TEST(Launch, WarnsOfCardsWithoutPeerToPeer) {
  const StandIns lab;
  EXPECT_THAT(lab.batch("--gres=gpu:4", "gpuq launch --dry-run pmemd.cuda.MPI"),
              HasSubstr("warning: these GPUs have no peer-to-peer link"));
}

TEST(Launch, ReadsLammpsInputsWithTheirIncludes) {
  const StandIns lab;
  lab.add("bin/lmp", answers::lammps_gpu);
  lab.folder.write("in", "include loop\n");
  lab.folder.write("loop", "include loop\r\ninclude \"gpu.inc\"\r\n");
  lab.folder.write("gpu.inc", "\xEF\xBB\xBFpackage gpu 1\r\n");
  lab.gpuq({"launch", "lmp", "-in", "in"});
  EXPECT_EQ(lab.ran(), "lmp [-sf][gpu][-in][in] on 0\n");

  lab.folder.write("in", "read_data tilted\n");
  lab.folder.write("tilted", "a box\n\n0.5 0 0 xy xz yz\n");
  lab.gpuq({"launch", "-n1", "lmp", "-in", "in"});
  EXPECT_EQ(lab.ran(), "lmp [-in][in] on \n");
}

TEST(Launch, LeavesAPipeToTheProgram) {
  const StandIns lab;
  lab.folder.write("bin/lmp", "#!/bin/sh\ncat\n");
  EXPECT_EQ(lab.shell("echo run 1 | gpuq launch lmp").out, "run 1\n");
}

TEST(Launch, GivesOpenmmItsThreads) {
  const StandIns lab;
  lab.folder.write("run.py", "#!/bin/sh\necho $OPENMM_CPU_THREADS; exit\nfrom openmm import app\n");
  EXPECT_EQ(lab.batch("--gres=gpu:1 -c6", "gpuq launch ./run.py 2>/dev/null"), "6\n");
}

TEST(Launch, StartsANetworkBuildOfNamdByItsCharmrun) {
  const StandIns lab;
  lab.add("namd/namd2", answers::namd_2_verbs);
  lab.add("namd/charmrun");
  lab.batch("--gres=gpu:1", "gpuq launch namd/namd2 a; gpuq launch namd/charmrun +p2 namd/namd2 b");
  EXPECT_EQ(lab.ran(),
            "charmrun [namd/namd2][++local][+p7][++ppn][7][+idlepoll][+devices][0][a] on 0\n"
            "charmrun [+p2][namd/namd2][++local][+idlepoll][+devices][0][b] on 0\n");
}

TEST(Launch, FindsTheProgramAfterALaunchersOptionThatTakesNoValue) {
  const StandIns lab;
  lab.add("bin/mpirun");
  lab.add("mine");
  lab.gpuq({"launch", "mpirun", "-np", "2", "--oversubscribe", "./mine", "a b"});
  EXPECT_EQ(lab.ran(), "mpirun [-np][2][--oversubscribe][./mine][a b] on 0\n");
}

TEST(Launch, SaysWhatIsWrongWithACommand) {
  const StandIns lab;
  for (const auto& [line, complaint] : std::map<std::string, std::string>{
           {"gpuq launch", "name the program"},
           {"gpuq launch no-such-engine", "cannot find a program called 'no-such-engine' on PATH"},
           {"gpuq launch --ranks 0 true", "--ranks"},
           {"gpuq launch --gpus 5 true", "needs 5 GPUs, but this machine has 4"},
           {R"(printf '#!/bin/sh\r\n' >dos; chmod +x dos; gpuq launch ./dos)", "Windows line ends"},
           {"OMPI_COMM_WORLD_SIZE=2 gpuq launch -n3 true", "one of 2 ranks"},
           {"PMI_SIZE=2 gpuq launch --dry-run pmemd.cuda.MPI", "cannot lease GPUs one by one"},
           {"gpuq launch –dry-run true", "type its dashes again"},
           {"gpuq launch srun true", "put srun first"},
           {"gpuq launch mpirun --map-by core true", "cannot tell how many ranks"},
           {"gpuq launch mpirun -np 2 no-such-engine", "found no program to run after mpirun"},
           {"SLURM_JOB_NUM_NODES=2 gpuq launch true", "spans 2 hosts"},
           {"g=$(command -v gpuq); PATH=/nowhere $g launch -n2 /bin/true", "no mpirun or mpiexec"},
       }) {
    const auto run = lab.shell(line);
    EXPECT_EQ(run.status, 1) << line;
    EXPECT_THAT(run.err, HasSubstr(complaint)) << line;
  }
}

}  // namespace
}  // namespace gpuq::test
