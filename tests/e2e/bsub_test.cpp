#include "support/expect.h"
#include "support/lab.h"

namespace gpuq::test {
namespace {

TEST(Bsub, RunsAScriptWithLsfsFilesAndVariables) {
  const Lab lab;
  lab.folder.write("out", "kept\n");
  lab.folder.write("err.1", "replaced\n");
  const auto run = lab.gpuq({"bsub", "-K"}, R"(#!/bin/bash
set -- $LSB_HOSTS
#BSUB -o out -eo err.%J
#BSUB -q cards -J md
#BSUB -n 2
#BSUB -R "rusage[gpu=1:mem=6144],span[hosts=1]"
echo $LSB_JOBID $LSB_JOBINDEX $LSB_JOBNAME $LSB_QUEUE $#
echo $CUDA_VISIBLE_DEVICES >&2
exit 3
)");
  EXPECT_EQ(run.status, 3);
  EXPECT_EQ(run.out, "Job <1> is submitted to queue <cards>.\n");
  EXPECT_EQ(run.err, "<<Waiting for dispatch ...>>\n<<Job is finished>>\n");
  EXPECT_EQ(lab.read("out"), "kept\n1 0 md cards 2\n");
  EXPECT_EQ(lab.read("err.1"), "0,1\n");
}

TEST(Bsub, ACommandIsShellCodeWithItsQuotesPutBack) {
  const Lab lab;
  lab.gpuq({"bsub", "-K", "echo a; echo b > second"});
  EXPECT_EQ(lab.read("lsf-1.out") + lab.read("second"), "a\nb\n");
  lab.gpuq({"bsub", "-K", "printf", "%s,", "two  words", "it's", ">", "third"});
  EXPECT_EQ(lab.read("third"), "two  words,it's,");
}

TEST(Bsub, AScriptNamedAsTheCommandHasItsDirectivesRead) {
  const Lab lab;
  lab.folder.write("job.sh", "#!/bin/sh\r\n#BSUB -o out -gpu -\r\necho $1 $CUDA_VISIBLE_DEVICES\r\n");
  EXPECT_EQ(lab.gpuq({"bsub", "-K", "job.sh", "card"}).status, 0);
  EXPECT_EQ(lab.read("out"), "card 0\n");
}

TEST(Bsub, RefusalsHaveLsfsWordsAndExitCode) {
  const Lab lab;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"</dev/null", "No command is specified"},
      {"-W 1:00:00 date", "1:00:00: Bad RUNLIMIT specification"},
      {"-R 'rusage[gpu=1' date", "Bad resource requirement syntax"},
      {"-n 64 date", "Too many processors requested"},
      {"-w 'done(1)' date", "-w is not supported"},
      {"-n 4 -R 'span[ptile=1]' date", "the job asks for 4 hosts"},
  };
  for (const auto& [arguments, words] : cases) {
    const auto run = lab.shell("gpuq bsub -o out " + arguments);
    EXPECT_EQ(run.status, 255) << arguments;
    EXPECT_EQ(run.out, "");
    EXPECT_THAT(run.err, testing::StartsWith(words));
    EXPECT_THAT(run.err, testing::EndsWith(". Job not submitted.\n"));
  }
}

TEST(Bsub, TheOverrideThatARefusalNamesMakesTheJobFit) {
  const Lab lab;
  for (const char* options : {"-n 8 -R rusage[gpu=1]", "-gpu gmodel=A100", "-gpu num=2:gmem=80G",
                              "-gpu num=4:glink=yes", "-n 64"}) {
    lab.folder.write("job.sh", fmt::format("#BSUB -H -o out {}\ndate\n", options));
    const auto refused = lab.gpuq({"bsub", "job.sh"});
    EXPECT_EQ(refused.status, 255) << options;
    const auto retried = lab.shell(
        R"sh(eval "gpuq bsub $(sed 's/.*Override it with //; s/\. Job not.*//') job.sh")sh", refused.err);
    EXPECT_EQ(retried.status, 0) << refused.err << retried.err;
  }
}

TEST(Bsub, WaitingForAJobThatIsKilledBeforeItStartsGives126) {
  const auto run = Lab().shell("set -o pipefail; gpuq bsub -K -H -o out date | { read -r; gpuq cancel 1; }");
  EXPECT_EQ(run.status, 126) << run.err;
}

}  // namespace
}  // namespace gpuq::test
