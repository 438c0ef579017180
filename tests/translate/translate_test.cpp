#include <fmt/format.h>

#include "cli/topo_views.h"
#include "machine/description.h"
#include "support/expect.h"
#include "support/lab.h"

namespace gpuq::test {
namespace {

constexpr std::string_view lsf_script = R"(#!/bin/bash
# Windows of an umbrella.
#BSUB -J "umbrella[1-8]%2"
#BSUB -n 2 -W 36:00
set -e
#BSUB -R "rusage[gpu=1]" \
  -M 8GB
#BSUB -o md.%J.%I.out
#BSUB -app gromacs
gmx mdrun -deffnm "w$LSB_JOBINDEX"
)";

TEST(Translate, GivesDirectivesCommentsAndVariablesWithoutSlurmOrADaemon) {
  const Lab lab;
  lab.folder.write("md.bsub", lsf_script);
  const auto run = lab.gpuq({"translate", "md.bsub"});
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(run.out, R"(#!/bin/bash
#SBATCH --job-name=umbrella
#SBATCH --nodes=1
#SBATCH --ntasks=2
#SBATCH --gres=gpu:2
#SBATCH --mem=8G
#SBATCH --time=1-12:00:00
#SBATCH --array=1-8%2
#SBATCH --no-requeue
#SBATCH --output=md.%A.%a.out
#SBATCH --open-mode=append

# To check:
# - -app gromacs has no equivalent
# - Slurm may give cards that are not linked. Where gres.conf has Cores and one socket has enough cards and
#   CPUs, add --sockets-per-node=1 --gpus-per-socket=2 --gres-flags=enforce-binding

# What LSF would have set up.
export LSB_JOBINDEX="${SLURM_ARRAY_TASK_ID:-0}"

# Windows of an umbrella.
set -e
gmx mdrun -deffnm "w$LSB_JOBINDEX"
)");
  EXPECT_NE(lab.gpuq({"daemon", "status"}).status, 0);
}

TEST(Translate, PastedVariantsGiveTheSameScript) {
  const Lab lab;
  lab.folder.write("clean", lsf_script);
  const auto expected = lab.gpuq({"translate", "clean"}).out;
  for (const auto* edit :
       {R"(s/$/\r/)", R"(1s/^/\xEF\xBB\xBF/)", "s/BSUB -/BSUB –/", R"sed(/BSUB/s/"\([^"]*\)"/“\1”/)sed",
        R"(/BSUB/s/ -/\xC2\xA0-/)", R"(1s/^/\n\n/)", R"($s/$/\n\n/)", "s/rusage/RUSAGE/"}) {
    const auto run = lab.shell(fmt::format(
        "sed {} clean >pasted && ! cmp -s clean pasted && gpuq translate pasted", shell_quote(edit)));
    EXPECT_EQ(run.out, expected) << edit << '\n' << run.err;
  }
}

TEST(Translate, CommentsOnWhatHasNoEquivalent) {
  const Lab lab;
  const std::vector<std::pair<std::string, Words>> cases{
      {"#BSUB -w done(prep)", {"#SBATCH --hold\n", "-w 'done(prep)' has no equivalent"}},
      {"#BSUB -w '7 && ended(8)'", {"--dependency=afterok:7,afterany:8\n", "are LSF's"}},
      {"#BSUB -E 'test -d /x' -Is", {"-E 'test -d /x' has no equivalent", "srun --pty"}},
      {"#BSUB -m 'a b'", {"any of a, b"}},
      {"#BSUB -oo logs/o -e e", {"--open-mode=append\n", "appends to both", "the folder logs must exist"}},
      {"#BSUB -env 'all, ~A, B=1' -K -b 7:30 -cwd run",
       {"--export=ALL,B=1\n", "unset A", "--wait\n", "--begin=07:30\n", "--chdir=run\n"}},
      {"#BSUB -J 'a \"b\" #c' -o 5%.out", {R"(--job-name="a \"b\" #c")", "--output=5%%.out\n"}},
      {"#BSUB -n 1\nbsub <<E\n#BSUB -W 2:00\necho $LSB_BIND_CPU_LIST\nE",
       {"--ignore-pbs\n", "\n#BSUB -W 2:00\n", "use sbatch", "nothing like LSB_BIND_CPU_LIST"}},
      {"#!/bin/csh\n#BSUB -n 1\necho $LSB_JOBID", {"does not set LSB_JOBID; use SLURM_JOB_ID"}},
      {"#GPUQ --gpus 1 --gpu-type A100 --slurm=--qos=long",
       {"#!/bin/sh\n", "--gres=gpu:a100:1\n", "--qos=long\n", "the GPU's type"}},
  };
  for (const auto& [script, fragments] : cases) {
    const auto run = lab.gpuq({"translate", "-"}, script + "\ntrue\n");
    for (const auto& fragment : fragments) EXPECT_THAT(run.out, HasSubstr(fragment)) << run.err;
  }
}

TEST(Translate, RefusesWhatItCannotRead) {
  const Lab lab;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"#!/bin/sh\n#BSUB -W 1:00:00\n", "line 2: 1:00:00: Bad RUNLIMIT"},
      {"#!/bin/sh\n#SBATCH -n 1\n", "for Slurm already"},
      {"", "no #BSUB or #GPUQ lines"},
  };
  for (const auto& [script, complaint] : cases) {
    const auto run = lab.gpuq({"translate", "-"}, script);
    EXPECT_NE(run.status, 0);
    EXPECT_EQ(run.out, "");
    EXPECT_THAT(run.err, HasSubstr(complaint));
  }
}

TEST(TopoForSlurm, NumbersCoresBySocketAndLinksByBusOrder) {
  auto machine = read_description("demo");
  // Linux interleaves the sockets' CPUs, and the device files run against the bus.
  for (int number = 0; auto& core : machine.cores) {
    core.socket = number % 2;
    ++number;
  }
  for (auto& gpu : machine.gpus) gpu.minor = 3 - gpu.index;
  std::swap(machine.gpus[1].cuda_index, machine.gpus[2].cuda_index);
  machine.links[2][3].nvlinks = machine.links[3][2].nvlinks = 2;
  EXPECT_THAT(cli::slurm_configuration(machine, "n[1-2]"), HasSubstr(R"(# gres.conf
NodeName=n[1-2] Name=gpu Type=k20m File=/dev/nvidia3 Cores=0-7 Links=-1,0,1,0
NodeName=n[1-2] Name=gpu Type=k20m File=/dev/nvidia1 Cores=8-15 Links=0,-1,0,3
NodeName=n[1-2] Name=gpu Type=k20m File=/dev/nvidia2 Cores=0-7 Links=1,0,-1,0
NodeName=n[1-2] Name=gpu Type=k20m File=/dev/nvidia0 Cores=8-15 Links=0,3,0,-1
)"));
}

TEST(TopoForSlurm, PrintsTheNodeAndItsPartitions) {
  const Lab lab;
  const auto text = lab.gpuq({"topo", "--slurm=n1"}).out;
  EXPECT_THAT(
      text,
      HasSubstr(
          "\nNodeName=n1 Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=127139 Gres=gpu:k20m:4\n"));
  EXPECT_THAT(text,
              HasSubstr("\nPartitionName=cpu Nodes=n1 Default=YES MaxCPUsPerNode=16 MaxMemPerCPU=3973\n"));
  EXPECT_THAT(lab.gpuq({"topo", "--slurm=n1 State=DOWN"}).err, HasSubstr("not a list of nodes"));
  EXPECT_THAT(lab.gpuq({"topo", "--slurm", "--json"}).err, HasSubstr("not both"));
}

}  // namespace
}  // namespace gpuq::test
