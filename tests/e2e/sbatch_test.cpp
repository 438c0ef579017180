#include "support/expect.h"
#include "support/lab.h"

namespace gpuq::test {
namespace {

TEST(Sbatch, RunsAScriptWithSlurmsFilesAndVariables) {
  const Lab lab;
  lab.folder.write("run/md.out", "from an earlier run\n");
  lab.folder.write("job.sh", R"(#!/bin/bash
#SBATCH -J md -p short -N 1
#SBATCH --chdir=run
#SBATCH --gres=gpu:kepler:2 --time=2:00
#SBATCH -n 2 -c 2 --mem=1G
#SBATCH -o %x.out # output
#SBATCH -e %3j.err
echo $1 $SLURM_JOB_ID $SLURM_JOB_PARTITION $SLURM_NTASKS $SLURM_CPUS_ON_NODE $SLURM_MEM_PER_NODE ${PWD##*/}
echo $SLURM_JOB_GPUS $CUDA_VISIBLE_DEVICES >&2
)");
  const auto run = lab.gpuq({"sbatch", "--wait", "job.sh", "hello"});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.out, "Submitted batch job 1\n");
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(lab.read("run/md.out"), "hello 1 short 2 4 1024 run\n");
  EXPECT_EQ(lab.read("run/001.err"), "0,1 0,1\n");
}

TEST(Sbatch, StandardOutputHoldsOnlyWhatSlurmPrints) {
  const Lab lab;
  const auto parsable = lab.gpuq({"sbatch", "--parsable", "--tmp=1G"}, "#!/bin/sh\n");
  EXPECT_EQ(parsable.out, "1\n");
  EXPECT_EQ(parsable.err, "sbatch: notice: --tmp has no effect: gpuq does not reserve disk space\n");
  EXPECT_EQ(lab.gpuq({"sbatch", "-Q", "--wrap=true"}).out, "");
  EXPECT_THAT(lab.shell("gpuq sbatch --tmp=1G --wrap=true 2>&1").out,
              testing::EndsWith("\nSubmitted batch job 3\n"));
}

TEST(Sbatch, WaitGivesTheJobsCodeOrOneAfterASignal) {
  const Lab lab;
  EXPECT_EQ(lab.gpuq({"sbatch", "-W", "--wrap=exit 3"}).status, 3);
  EXPECT_EQ(lab.gpuq({"sbatch", "-W", "--wrap=kill -9 $$"}).status, 1);
}

TEST(Sbatch, RefusalsHaveSlurmsWordsAndExitCodes) {
  const Lab lab;
  const std::vector<std::tuple<std::string, int, std::string>> cases{
      {"--x --wrap=true", 255, "unrecognized option '--x'"},
      {"-t 1h --wrap=true", 255, "Invalid --time specification"},
      {"-n 0 --wrap=true", 1, "Invalid numeric value \"0\" for --ntasks."},
      {"--begin=x --wrap=true", 255, "Invalid --begin specification"},
      {"--mail-type=x --wrap=true", 255, "Invalid --mail-type specification"},
      {"-a 5-1 --wrap=true", 1, "Batch job submission failed: Invalid job array specification"},
      {"-d afterok: --wrap=true", 1, "Batch job submission failed: Job dependency problem"},
      {"-d afterok:99 --wrap=true", 1, "Batch job submission failed: Job dependency problem"},
      {"-N2 --wrap=true", 1, "Batch job submission failed: Requested node configuration is not"},
      {"missing.sh", 1, "Unable to open file missing.sh"},
      {"</dev/null", 1, "Batch script is empty!"},
      {"<<<date", 1, "This does not look like a batch script."},
      {"-o no/out --wrap=true", 1, "Batch job submission failed: "},
  };
  for (const auto& [arguments, status, words] : cases) {
    const auto run = lab.shell("gpuq sbatch " + arguments);
    EXPECT_EQ(run.status, status) << arguments;
    EXPECT_EQ(run.out, "");
    EXPECT_THAT(run.err,
                testing::StartsWith("sbatch: " + (words.starts_with("unrec") ? words : "error: " + words)));
  }
}

TEST(Sbatch, TheOverrideThatARefusalNamesMakesTheJobFit) {
  const Lab lab;
  for (const char* options :
       {"--gres=gpu:8", "--gpus=k20m:5", "-n8 --gpus-per-task=1", "--gres=gpu:a100:2", "-n16 -c6",
        "-G2 --cpus-per-gpu=40", "-n4 --mem-per-cpu=1T", "-n20 --hint=nomultithread", "--mincpus=99"}) {
    lab.folder.write("job.sh", fmt::format("#!/bin/sh\n#SBATCH -H {}\n", options));
    const auto refused = lab.gpuq({"sbatch", "job.sh"});
    EXPECT_EQ(refused.status, 1) << options;
    EXPECT_THAT(refused.err,
                HasSubstr("Batch job submission failed: Requested node configuration is not available"));
    const auto retried =
        lab.shell(R"sh(eval "gpuq sbatch $(sed 's/.*Override it with //; s/\.$//') job.sh")sh", refused.err);
    EXPECT_EQ(retried.status, 0) << refused.err << retried.err;
  }
}

TEST(Sbatch, APastedCommandLineRunsAsMeant) {
  const Lab lab;
  const auto run = lab.shell(
      "gpuq sbatch \u2013time=02:00:00 \u2013tasks=8 \u2013gres=gpu:2 \u2013wait "
      "\u2013wrap=\u201Cprintenv CUDA_VISIBLE_DEVICES\u201D");
  EXPECT_THAT(run.err, HasSubstr("read as plain text"));
  EXPECT_EQ(lab.read("slurm-1.out"), "0,1\n");
}

TEST(Sbatch, ExportChoosesTheEnvironment) {
  Lab lab;
  lab.environment.insert({{"A", "1"}, {"B", "2"}});
  for (const auto& [list, seen] : {std::pair("NONE", ",\n"), {"A", "1,\n"}, {"ALL,A=9", "9,2\n"}}) {
    lab.gpuq({"sbatch", "-W", "-o", "out", "--export", list, "--wrap=echo $A,$B"});
    EXPECT_EQ(lab.read("out"), seen) << list;
  }
}

TEST(Sbatch, ASuccessorInheritsNoneOfItsParentsVariables) {
  const Lab lab;
  lab.folder.write("next.sh", "#!/bin/sh\nenv\n");
  ASSERT_EQ(lab.gpuq({"sbatch", "-W", "-n2", "-G1", "--wrap=gpuq submit --wait next.sh"}).status, 0);
  EXPECT_THAT(lab.read("gpuq-2.out"), HasSubstr("CUDA_VISIBLE_DEVICES=\n"));
  EXPECT_THAT(lab.read("gpuq-2.out"), Not(HasSubstr("SLURM")));
}

}  // namespace
}  // namespace gpuq::test
