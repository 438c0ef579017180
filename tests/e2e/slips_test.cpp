#include "support/expect.h"
#include "support/lab.h"

namespace gpuq::test {
namespace {

TEST(Slips, AMisspeltMarkerIsNamed) {
  const Lab lab;
  for (const std::string line :
       {"#SBACTH --gres=gpu:1", "SBATCH -G1", "#BUSB -gpu num=1", "# GPUQ --gpus 1"}) {
    const auto run = lab.gpuq({"check", "-"}, "#!/bin/sh\n" + line + "\ntrue\n");
    EXPECT_THAT(run.out + run.err, HasSubstr("line 2")) << line;
  }
  const auto innocent = lab.gpuq({"check", "-"}, "#!/bin/sh\n##SBATCH -G1\n#TODO - more\nbsub -n 1 true\n");
  EXPECT_THAT(innocent.out + innocent.err, Not(HasSubstr("line ")));
}

TEST(Slips, ScriptsThatACommandRunsAreLookedAtToo) {
  const Lab lab;
  lab.folder.write("md.sh", "#!/bin/sh\n#SBATCH -G1\n");
  lab.folder.write("run.py", "import os\nos.environ['CUDA_VISIBLE_DEVICES'] = '3'\n");
  for (const std::string submit : {"gpuq submit --hold ", "gpuq bsub -H "}) {
    EXPECT_THAT(lab.shell(submit + "bash md.sh").err, HasSubstr("the directives in md.sh are not read"));
    EXPECT_THAT(lab.shell(submit + "env python3 run.py").err, HasSubstr("run.py, line 2"));
  }
}

TEST(Slips, TwoCountsOfGpusAreNotSettledInSilence) {
  const Lab lab;
  EXPECT_THAT(lab.shell("gpuq sbatch --gpus=2 --gres=gpu:1 --wrap true").err,
              HasSubstr("replaces the earlier request for 2 GPUs"));
  EXPECT_THAT(lab.shell("gpuq sbatch --export=ALL,CUDA_VISIBLE_DEVICES=3 --wrap true").err,
              HasSubstr("cannot be exported"));
}

TEST(Slips, CopiesOfAThreadedGromacsArePointedOut) {
  const Lab lab;
  lab.shell("gpuq sbatch --wait -n2 -o out --wrap 'gpuq srun gmx -quiet --version'");
  EXPECT_THAT(lab.read("out"), HasSubstr("2 separate copies"));
  EXPECT_THAT(lab.shell("gpuq srun -n2 gmx -quiet --version").err, HasSubstr("2 separate copies"));
}

TEST(Slips, ASlurmScriptFindsSrunEvenInALoginShell) {
  const Lab lab;
  for (const std::string start : {"#!/bin/sh\n", "#!/bin/bash -l\n", "#!/bin/bash\n. /etc/profile\n"}) {
    lab.gpuq({"sbatch", "--wait", "-o", "out"}, start + "srun --version\n");
    EXPECT_THAT(lab.read("out"), HasSubstr("gpuq 0.")) << start;
  }
}

TEST(Slips, InvisibleSpacesAndLostLineBreaksAreDealtWith) {
  const Lab lab;
  const auto run =
      lab.gpuq({"sbatch", "--wait", "-o", "out"}, "#!/bin/bash\u00A0-e\n\u00A0\necho 'a\u00A0b'\n");
  EXPECT_THAT(run.err, HasSubstr("read as plain text"));
  EXPECT_EQ(lab.read("out"), "a\u00A0b\n");
  EXPECT_THAT(lab.gpuq({"sbatch"}, "#!/bin/bash #SBATCH -G1 date\n").err, HasSubstr("line breaks were lost"));
  EXPECT_THAT(lab.gpuq({"sbatch"}, "\n#!/bin/bash\ndate\n").err, HasSubstr("Remove the blank lines"));
  EXPECT_THAT(lab.gpuq({"sbatch", "--workdir=/tmp"}).err, HasSubstr("now called --chdir"));
}

TEST(Slips, AnOptionAfterTheProgramIsPointedOut) {
  const Lab lab;
  EXPECT_THAT(lab.shell("gpuq submit true --gpus 2").err, HasSubstr("--gpus goes to its program"));
  EXPECT_EQ(lab.shell("gpuq submit --gpus 2 true --gpus 2").err, "");
}

}  // namespace
}  // namespace gpuq::test
