// Jobs that share simulated cards, through the commands.

#include <string>

#include "support/expect.h"
#include "support/private_slurm.h"
#include "support/slurm_jobs.h"

namespace gpuq::test {
namespace {

// Says its card and its share, and then costs nothing until it is cancelled.
std::string submit_sharer(const QueueLab& lab, const std::string& fraction) {
  return lab.submit({"--gpus", fraction, "--name=md"}, "echo $GPUQ_GPUS $GPUQ_GPU_SHARE; exec sleep 600");
}

std::string place_of(const QueueLab& lab, const std::string& sharer) {
  EXPECT_TRUE(eventually([&] { return lab.output(sharer).ends_with('\n'); })) << sharer;
  return lab.output(sharer);
}

TEST(SharedCards, SixThirdsFillTwoAndASeventhWaits) {
  QueueLab lab;
  lab.configure("[partitions.pair]\ngpus = [0, 1]\ndefault = true");
  for (const auto* card : {"0", "0", "0", "1", "1", "1"})
    EXPECT_EQ(place_of(lab, submit_sharer(lab, "1/3")), fmt::format("{} 0.3333\n", card));
  const auto seventh = lab.submit({"--gpus=1/3"}, "echo $GPUQ_GPUS");
  EXPECT_THAT(lab.gpuq({"jobs"}).out, testing::AllOf(HasSubstr("1 (1/3 of it)"), HasSubstr("needs 1/3")));
  EXPECT_THAT(lab.gpuq({"gpus"}).out, HasSubstr("shared, full  4 (md), 5 (md), 6 (md)"));
  EXPECT_EQ(lab.json({"gpus"}, "/gpus/0/state"), "allocated");
  EXPECT_EQ(lab.json({"gpus"}, "/gpus/0/sharers/2/job"), "3");
  EXPECT_THAT(lab.gpuq({"metrics"}).out, HasSubstr("gpuq_job_gpu_share_ratio{job_id=\"6\",gpu=\"1\"} 0.333"));
  EXPECT_THAT(lab.gpuq({"report", "1"}).out, HasSubstr(" 1/3 of 1 simulated GPU"));

  kill_now(lab.daemon());
  EXPECT_EQ(lab.field(seventh, "reason/blockers"), "[1,2,3,4,5,6]");
  lab.gpuq({"cancel", "5"});
  EXPECT_EQ(lab.wait(seventh), 0);
  EXPECT_EQ(lab.output(seventh), "1\n");
}

TEST(SharedCards, ARequeuedSharerGivesUpItsPartAndJoinsNoDrainedCard) {
  QueueLab lab;
  lab.configure("[partitions.one]\ngpus = [0]\ndefault = true");
  const auto first = submit_sharer(lab, "1/2");
  place_of(lab, first);
  place_of(lab, submit_sharer(lab, "1/2"));
  const auto third = submit_sharer(lab, "1/4");
  EXPECT_EQ(lab.gpuq({"scontrol", "requeuehold", first}).status, 0);
  EXPECT_EQ(place_of(lab, third), "0 0.25\n");

  lab.gpuq({"drain", "0"});
  lab.gpuq({"cancel", "--wait", third});
  lab.gpuq({"release", first});
  kill_now(lab.daemon());
  EXPECT_THAT(lab.field(first, "reason/explanation"), HasSubstr("GPU 0 is drained"));
  lab.gpuq({"resume", "0"});
  EXPECT_TRUE(eventually([&] { return lab.state(first) == "running"; }));
  EXPECT_EQ(lab.field(first, "gpu_share"), "0.5");
}

TEST(SharedCards, AFarmAndALaunchKeepToTheFractionsCores) {
  const QueueLab lab;
  lab.folder.write("list", "echo $GPUQ_GPUS $GPUQ_CPUS\ngpuq launch --dry-run gmx mdrun -s water.tpr\n");
  const auto job = lab.submit({"--gpus=1/2"}, "gpuq farm --per-gpu 2 -o logs list");
  EXPECT_EQ(lab.wait(job), 0) << lab.output(job);
  EXPECT_EQ(lab.read("logs/1.out"), "0 0,16\n");
  EXPECT_THAT(lab.read("logs/2.out"), HasSubstr("GPU 0 and 2 CPUs"));
}

TEST(SharedCards, LimitsAndFairShareCountTheFraction) {
  QueueLab lab;
  lab.configure("[user_limits]\ngpus = 1");
  place_of(lab, submit_sharer(lab, "2/3"));
  const auto hours = std::stod(lab.json({"shares"}, "/users/0/gpu_hours"));  // With the advance of an hour.
  EXPECT_TRUE(hours >= 0.666 && hours < 0.8) << hours;
  EXPECT_THAT(lab.gpuq({"shares"}).out, HasSubstr("2/3 of 1"));
  place_of(lab, submit_sharer(lab, "1/3"));
  EXPECT_THAT(lab.field(lab.submit({"--gpus=1/4"}, "true"), "reason/explanation"),
              HasSubstr("may have 1 GPU at once, and has 1. It needs 1/4 more."));
}

// The expected texts are what Slurm 22.05.8 prints with twelve shards to a card.
TEST(Shards, ShowAsInSlurm) {
  const SlurmJobs lab;
  lab.start_batch(
      "--gres=shard:4 --mem=1G",
      "srun --gres=shard:1 printenv SLURM_SHARDS_ON_NODE SLURM_GPUS_ON_NODE SLURM_JOB_GPUS; sleep 600");
  EXPECT_TRUE(lab.output_shows("4\n1\n0\n"));
  EXPECT_EQ(lab.shell("squeue -h -o %b").out, "gres:shard:4\n");
  EXPECT_EQ(lab.shell("sacct -nXP -o alloctres").out, "billing=2,cpu=2,gres/shard=4,mem=1G,node=1\n");
  EXPECT_THAT(lab.shell("scontrol -d show job 1").out,
              testing::AllOf(HasSubstr("JOB_GRES=shard:4\n"), HasSubstr(" GRES=shard:4(IDX:0)\n"),
                             HasSubstr("TRES=cpu=2,mem=1G,node=1,billing=2,gres/shard=4\n")));
  EXPECT_THAT(lab.shell("scontrol -d show node").out,
              testing::AllOf(HasSubstr("Gres=gpu:k20m:4(S:0-1),shard:k20m:48(S:0-1)\n"),
                             HasSubstr("GresUsed=gpu:k20m:0(IDX:N/A),shard:k20m:1(IDX:0)\n"),
                             HasSubstr("gres/gpu=4,gres/shard=48\n")));
}

TEST(Shards, AreCountedByTheSettingAndLieOnOneCard) {
  const SlurmJobs lab;
  lab.configure("shards_per_gpu = 4");
  EXPECT_EQ(lab.batch("--gres=shard", "echo $GPUQ_GPU_SHARE"), "0.25\n");
  EXPECT_THAT(lab.batch("--gres=gpu:1", "srun --gres=shard true"), HasSubstr("the job has no shards"));
  const auto refusal = [&](const std::string& gres) {
    const auto run = lab.shell("sbatch --wrap true --gres=" + gres);
    EXPECT_EQ(run.status, 1) << gres;
    return run.err;
  };
  EXPECT_THAT(refusal("shard:5"), HasSubstr("one card, which has 4"));
  EXPECT_THAT(refusal("shard:0"), HasSubstr("not a number of shards"));
  EXPECT_THAT(refusal("shard:1,gpu:1"), HasSubstr("not one kind of GPU"));
  EXPECT_THAT(refusal("shard:a100:2"), HasSubstr("--gres=shard:k20m:2"));
}

TEST(SharingOnSlurm, AFractionBecomesShardsAndShardsAFraction) {
  GPUQ_NEEDS_SLURM();
  QueueLab lab;
  const PrivateSlurm slurm(lab, {"--shards=8"});
  const auto third = lab.start({"--gpus=1/3"}, "echo shards $SLURM_SHARDS_ON_NODE $GPUQ_GPU_SHARE");
  EXPECT_THAT(lab.output(third), testing::AllOf(HasSubstr("rounded up"), HasSubstr("shards 3 0.375\n")));
  EXPECT_EQ(lab.json({"gpus"}, "/gpus/0/sharers/0/job"), third);

  lab.folder.write("job.sh", "#!/bin/sh\n#SBATCH --gres=shard:2 -o out\necho share $GPUQ_GPU_SHARE\n");
  lab.gpuq({"submit", "job.sh"});
  EXPECT_EQ(lab.wait("2"), 0);
  EXPECT_THAT(lab.read("out"), HasSubstr("share 0.25\n"));
}

}  // namespace
}  // namespace gpuq::test
