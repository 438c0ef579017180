// lava.mvapich2.wrapper, with stand-ins for the engines and for mpirun.

#include "launch/stand_ins.h"
#include "os/affinity.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

TEST(Wrapper, FollowsTheVariablesOfASitesScripts) {
  const StandIns lab;
  for (const char* name :
       {"mpirun", "pmemd.cuda.MPI", "pmemd.MPI", "mdrun", "mdrun_mpi", "lmp_nVidia", "matlab", "mine"})
    lab.add(std::string("bin/") + name);
  lab.add("namd/namd2");
  lab.add("namd/charmrun");
  lab.add("multicore/namd3");
  lab.add("multicore/charmrun");
  lab.folder.write("au.inp",
                   "if \"${GPUIDX} > 0\" then \"suffix gpu\" \"package gpu force 0 ${GPUIDX} 1.0\"\n");
  const std::map<std::string, std::string> runs{
      {"wrap pmemd.cuda.MPI -O", "mpirun [-np][2][pmemd.cuda.MPI][-O] on 0,1"},
      {"LSB_HOSTS=n33 wrap pmemd.cuda.MPI -o 'a b'", "pmemd.cuda.MPI [-o][a b] on 0"},
      {"wrap pmemd.MPI -O", "mpirun [-np][2][pmemd.MPI][-O] on "},
      {"GPUIDX=1 wrap lmp_nVidia -in au.inp", "mpirun [-np][2][lmp_nVidia][-in][au.inp] on 0,1"},
      {"GPUIDX=0 wrap lmp_nVidia -in au.inp", "mpirun [-np][2][lmp_nVidia][-in][au.inp] on "},
      {"GMXRC=1 wrap mdrun -v", "mdrun [-ntmpi][2][-ntomp][1][-gpu_id][01][-v] on 0,1"},
      {"GMXRC=2 wrap mdrun -v", "mpirun [-np][2][mdrun][-ntomp][1][-gpu_id][01][-v] on 0,1"},
      {"GMXRC=2 CHARMRUN=1 wrap mdrun_mpi", "mpirun [-np][2][mdrun_mpi][-ntomp][1][-gpu_id][01] on 0,1"},
      {"MATGPU=1 wrap matlab -r \"disp('a b')\"", "matlab [-r][disp('a b')] on 0,1"},
      {"MATGPU=1 wrap mine x", "mine [x] on 0,1"},
      {"wrap mine x", "mpirun [-np][2][mine][x] on 0,1"},
      {"GPUIDX=0 CHARMRUN=1 NAMD_DIR=namd wrap a.namd",
       "charmrun [namd/namd2][++local][+p2][+idlepoll][+devices][0,1][a.namd] on 0,1"},
      {"CHARMRUN=1 NAMD_DIR=multicore wrap 'a b'", "namd3 [+p2][+devices][0,1][a b] on 0,1"},
  };
  for (const auto& [line, expected] : runs) {
    // Each waits for the cards of the last, whose leases end a moment after it does.
    ASSERT_TRUE(eventually([&] { return lab.shell("gpuq launch --dry-run -g4 true").err.empty(); }));
    const auto run =
        lab.shell("export LSB_HOSTS='n33 n33' ; wrap() { lava.mvapich2.wrapper \"$@\"; }; " + line);
    EXPECT_EQ(lab.ran(), expected + "\n") << line;
    EXPECT_TRUE(run.err.empty() || os::allowed_cpus().size() == 1) << line << run.err;
  }
}

TEST(Wrapper, InAJobPrintsItsRealCardsAndTheCommand) {
  const StandIns lab;
  lab.add("bin/pmemd.cuda.MPI");
  lab.start({"--gpus=1"});
  lab.shell("bsub -K -n 1 -R 'rusage[gpu=1]'", "#!/bin/bash\nlava.mvapich2.wrapper pmemd.cuda.MPI -O >out\n");
  EXPECT_EQ(lab.read("out"),
            "GPU allocation instance " + os::host_name() + ":1\nexecuting: pmemd.cuda.MPI -O\n");
  EXPECT_EQ(lab.ran(), "pmemd.cuda.MPI [-O] on 1\n");
}

TEST(Wrapper, RefusesWhatItCannotRun) {
  struct Refusal {
    std::string line;
    int status;
    std::string complaint;
  };
  const StandIns lab;
  lab.add("bin/mine");
  for (const auto& [line, status, complaint] : std::vector<Refusal>{
           {"lava.mvapich2.wrapper -hostfile hosts mine x", 253, "remove -hostfile"},
           {"lava.mvapich2.wrapper mine --machinefile=hosts", 253, "remove --machinefile=hosts"},
           {"LSB_HOSTS='n1 n2' lava.mvapich2.wrapper mine x", 251, "span[hosts=1]"},
           {"LSB_MCPU_HOSTS='n1 2 n2 2' lava.mvapich2.wrapper mine x", 251, "spans 2 hosts"},
           {"LSB_MCPU_HOSTS='n1 5' lava.mvapich2.wrapper mine x", 1, "needs 5 GPUs, but this machine has 4"},
           {"lava.mvapich2.wrapper -np 2 mine x", 1, "the program must come first"},
           {"CHARMRUN=1 NAMD_DIR=/nowhere lava.mvapich2.wrapper a.namd", 1, "no namd2 or namd3 in /nowhere"},
           {"lava.mvapich2.wrapper", 1, "Usage:"},
       }) {
    const auto run = lab.shell(line);
    EXPECT_EQ(run.status, status) << line;
    EXPECT_THAT(run.err, HasSubstr(complaint)) << line;
  }
  EXPECT_EQ(lab.ran(), "");
}

TEST(Wrapper, PassesOnTheExitCodeAndEachSignalOnce) {
  const StandIns lab;
  EXPECT_EQ(lab.shell("lava.mvapich2.wrapper sh -c 'exit 42'").status, 42);
  lab.folder.write("patient", R"(#!/bin/bash
      trap 'echo USR1 >>heard' USR1
      trap 'echo TERM >>heard; exit 7' TERM
      touch ready
      while :; do sleep 0.05; done)");
  const auto run = lab.shell(R"(lava.mvapich2.wrapper ./patient &
      until [ -e ready ]; do kill -0 $! || exit; sleep 0.05; done
      kill -USR1 $!
      until [ -s heard ]; do kill -0 $! || exit; sleep 0.05; done
      kill $!
      wait $!)");
  EXPECT_EQ(run.status, 7);
  EXPECT_EQ(lab.read("heard"), "USR1\nTERM\n");
}

}  // namespace
}  // namespace gpuq::test
