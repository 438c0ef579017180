// Three nodes, as LSF's commands and gpuq's own show them.

#include "backend/slurm/slurm_backend.h"
#include "lsf_site/lsf_user.h"
#include "support/private_slurm.h"

namespace gpuq::test {
namespace {

// It says what it was given, writes the log that it is asked for, and stays until it is let go.
constexpr std::string_view engine_on_node = R"(#!/bin/bash
echo "${0##*/} sees $SLURMD_NODENAME:$CUDA_VISIBLE_DEVICES"
for word; do [[ $word != *.log ]] || echo "${0##*/}" >"$word"; done
touch "$SITE/started.$LSB_JOBID"
while [[ -e $SITE && ! -e $SITE/go ]]; do sleep 0.2; done
)";

TEST(NodesOnSlurm, TheLsfExamplesRunUnchangedAndEveryToolAgrees) {
  GPUQ_NEEDS_SLURM();
  LsfUser lab;
  const PrivateSlurm slurm(lab);
  lab.environment["SITE"] = lab.folder / "site";
  lab.environment["EXAMPLES"] = source_path("examples/lsf-site");
  for (const auto* engine : {"amber/bin/pmemd.cuda.MPI", "lammps/lmp", "namd/charmrun", "namd/namd2",
                             "gromacs/bin/gmx", "matlab/bin/matlab"})
    lab.folder.write(Path("site") / engine, engine_on_node);
  lab.out("gpuq install -q $SITE/bin; mkdir inputs $SITE/scratch");
  lab.configure(
      fmt::format("scratch = ['{}/scratch']\n[slurm.queues]\ngpu = 'gpu-main'", lab.environment["SITE"]));

  // Others hold all but one card of each node.
  lab.out("sbatch -p mwgpu -N3 --gres=gpu:3 stay.sh");
  lab.await_starts(1);
  EXPECT_EQ(lab.out("bsub <$EXAMPLES/three-engines.bsub"), "Job <2> is submitted to queue <gpu>.\n");
  lab.out("for script in gromacs matlab gromacs; do bsub <$EXAMPLES/$script.bsub; done");
  lab.await_output("ls site/started.* | wc -l", "3\n");

  EXPECT_EQ(lab.out("bjobs -q gpu -noheader -o 'name stat' | xargs"),
            "engines RUN gromacs RUN matlab RUN gromacs PEND\n");
  EXPECT_EQ(lab.seen("bjobs -noheader -p | head -1"), "5 ann PEND gpu n1 gromacs TIME\n");
  EXPECT_EQ(lab.seen("bqueues -noheader gpu"), "gpu 30 Open:Active - - - - 4 1 3 0\n");
  EXPECT_EQ(lab.out("lsload -I gpu | xargs"),
            "HOST_NAME status gpu node1 ok 0.0 node2 ok 0.0 node3 ok 0.0\n");
  for (const std::string job : {"2", "3", "4"}) {
    const std::string place(trim(lab.out("bjobs -noheader -o gpu_alloc " + job)));
    const auto node = place.substr(0, place.find(':'));
    EXPECT_THAT(lab.out("bpeek " + job), HasSubstr(" sees " + place));
    EXPECT_EQ(lab.seen("bjobs -noheader -q gpu -m " + node + " | cut -c1-56"),
              fmt::format("{} ann RUN gpu n1 {} \n", job, node));
    EXPECT_THAT(lab.seen(fmt::format("gpuq gpus {} | grep {}", node, place)),
                HasSubstr(" allocated " + job + " ("));
    EXPECT_EQ(lab.out("gpu-free " + node), "\n");
  }
  EXPECT_THAT(lab.out("gpuq top"), HasSubstr("12 of 12 GPUs taken, 4 running, 1 waiting"));
  EXPECT_EQ(lab.out("bjobs -noheader -o nexec_host 1"), "3\n");

  lab.folder.write("site/go", "");
  lab.out("bkill 1");
  lab.await_states("1 2 3 4 5", "EXIT DONE DONE DONE DONE");
  EXPECT_EQ(lab.out("gpu-free NODE2.example.org"), "0,1,2,3\n");
  EXPECT_EQ(lab.out("cat amber.2.log lammps.2.log"), "pmemd.cuda.MPI\nlmp\n");
  EXPECT_THAT(lab.read("gromacs.5.out"), HasSubstr("Successfully completed."));
  EXPECT_THAT(lab.out("gpuq usage"), testing::ContainsRegex("GPU node3:3 +k20m +[1-9]"));
  EXPECT_THAT(lab.out("gpuq report 1"), HasSubstr("only your own jobs that went through gpuq"));

  lab.out("bsub -K -n 5 -R 'span[ptile=2]' -o out true");
  EXPECT_EQ(lab.out("bjobs -noheader -o exec_host 6"), "node1:node1:node2:node2:node3\n");
}

TEST(NodesOnSlurm, ClosedNodesAndQueuesAreShownAndJobsCanBeChanged) {
  GPUQ_NEEDS_SLURM();
  LsfUser lab;
  const PrivateSlurm slurm(lab, {"--no-topology"});
  lab.out(R"(scontrol update NodeName=node2 State=DRAIN Reason='new disk'
             scontrol update NodeName=node3 State=DOWN Reason=fire
             scontrol update PartitionName=short State=DOWN)");
  EXPECT_EQ(lab.out("bhosts -noheader -o 'host_name status max ngpus' | xargs"),
            "node1 ok 32 4 node2 closed_Adm 32 4 node3 unavail 32 4\n");
  EXPECT_THAT(lab.out("bhosts -l node2"), HasSubstr("node2 is drained (new disk)"));
  EXPECT_EQ(lab.seen("lshosts node3 | tail -1"), "node3 linux - 1.0 32 128G - Yes ()\n");
  EXPECT_EQ(lab.seen("lsload node3 | tail -1"), "node3 unavail\n");
  EXPECT_EQ(lab.out("bqueues -m node2 -noheader -o 'queue_name status' | xargs"),
            "gpu-main Open:Active mwgpu Open:Active short Open:Inact\n");
  EXPECT_EQ(lab.out("gpu-free node2"), "\n");
  EXPECT_THAT(lab.refusal("gpu-info"), HasSubstr("is not one of the cluster's nodes"));
  EXPECT_THAT(lab.refusal("gpu-info node4"), HasSubstr("its nodes are node[1-3]"));
  EXPECT_THAT(lab.shell("gpuq doctor --json").out,
              testing::AllOf(HasSubstr("No job can start on node[2-3]"), HasSubstr("`Cores` in gres.conf")));

  lab.out("bsub -q short true");
  EXPECT_TRUE(eventually([&] { return lab.field("1", "reason/kind") == "paused"; }));
  setenv("SLURM_CONF", lab.environment["SLURM_CONF"].c_str(), 1);
  const auto missed =
      cluster::slurm_backend({.state = lab.home(), .is_private = true})
          ->amend({.name = "a b=c", .time_limit = Seconds(540), .queue = "gpu-test"}, {JobId{1}, JobId{9}});
  unsetenv("SLURM_CONF");
  EXPECT_THAT(missed, ElementsAre(testing::Field(&Unaffected::job, JobRef(JobId{9}))));
  EXPECT_EQ(lab.wait("1"), 0);
  EXPECT_EQ(lab.out("bjobs -noheader -o 'name queue runtimelimit' 1"), "a b=c gpu-test 9.0\n");
}

TEST(NodesOnSlurm, AnOrdinaryUserSeesAllJobsAndChangesOnlyTheirOwn) {
  GPUQ_NEEDS_SLURM();
  LsfUser lab;
  const PrivateSlurm slurm(lab);
  // The build tree may be closed to other users.
  lab.out("chmod 755 .; install -d -o nobody theirs; cp $(command -v gpuq) theirs; bsub -H -J same true");
  const auto as_nobody = [&](const std::string& line) {
    return lab.shell(
        "cd theirs; setpriv --reuid=nobody --regid=nogroup --clear-groups env HOME=$PWD "
        "GPUQ_HOME=$PWD/gpuq.d PATH=$PWD:/usr/bin:/bin bash -c " +
        shell_quote(line));
  };
  EXPECT_EQ(as_nobody("gpuq bsub -J same -o out 'touch started; sleep 600'").status, 0);
  lab.await_output("ls theirs/started", "theirs/started\n");
  EXPECT_EQ(as_nobody("gpuq bjobs -noheader -o jobid; gpuq jobs | wc -l").out, "2\n2\n");
  EXPECT_EQ(as_nobody("gpuq bjobs -u all -noheader -o jobid").out, "2\n1\n");
  EXPECT_EQ(as_nobody("gpuq bkill 1").err, "Job <1>: User permission denied\n");
  EXPECT_EQ(as_nobody("gpuq bresume 1").err, "Job <1>: User permission denied\n");
  EXPECT_EQ(as_nobody("gpuq bstop 2").status, 0);
  lab.await_states("2", "USUSP");
  EXPECT_EQ(as_nobody("gpuq cancel --all --wait").status, 0);
  lab.await_states("1 2", "PSUSP EXIT");
}

}  // namespace
}  // namespace gpuq::test
