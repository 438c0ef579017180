#include "e2e/slurm_user.h"

namespace gpuq::test {
namespace {

constexpr std::string_view two_partitions =
    "[partitions.short]\ntime_limit = \"2h\"\ngpus = [0, 1]\n[partitions.production]\ndefault = true\n";

TEST(Scontrol, ShowsAJobWithTheFieldsThatGuidesPointTo) {
  const SlurmUser lab;
  lab.out("sbatch -J md -p short --gres=gpu:1 -n4 --mem-per-cpu=1G --time=2:00 -o %x.%j.out stay.sh");
  lab.await_starts(1);
  const auto job = ' ' + lab.out("scontrol -o show job 1");
  for (const auto part :
       split("JobId=1 JobName=md UserId= GroupId= MCS_label=N/A Priority= Nice=0 Account= QOS= "
             "JobState=RUNNING Reason=None Dependency=(null) Requeue=1 Restarts=0 BatchFlag=1 "
             "Reboot=0 ExitCode=0:0 RunTime=00: TimeLimit=00:02:00 TimeMin=N/A SubmitTime=2 "
             "EligibleTime=2 StartTime=2 EndTime=2 Deadline=N/A PreemptTime=None SuspendTime=None "
             "SecsPreSuspend=0 Partition=short AllocNode:Sid= ReqNodeList=(null) ExcNodeList=(null) "
             "NodeList= BatchHost= NumNodes=1 NumCPUs=4 NumTasks=4 CPUs/Task=1 ReqB:S:C:T=0:0: "
             "TRES=cpu=4,mem=4G,node=1,billing=4,gres/gpu=1 Socks/Node= NtasksPerN:B:S:C=0:0:*:* "
             "CoreSpec=* MinCPUsNode=1 MinMemoryCPU=1G MinTmpDiskNode=0 Features=(null) Gres=gpu:1 "
             "Reservation=(null) OverSubscribe=OK Contiguous=0 Licenses=(null) Network=(null) "
             "Command=/ WorkDir=/ StdErr=/ StdIn=/dev/null StdOut=/ Power= TresPerNode=gres:gpu:1",
             ' '))
    EXPECT_THAT(job, HasSubstr(fmt::format(" {}", part)));
  EXPECT_THAT(job, HasSubstr("/md.1.out "));
  EXPECT_THAT(lab.out("scontrol show jobid -dd 1"), HasSubstr(" Mem=4096 GRES=gpu:k20m:1(IDX:0)\n"));
  EXPECT_THAT(lab.out("scontrol SHO j=1"), testing::StartsWith("JobId=1 JobName=md\n   UserId="));
}

TEST(Scontrol, ShowsHowAJobEnded) {
  const SlurmUser lab;
  EXPECT_EQ(lab.out("scontrol show job"), "No jobs in the system\n");
  lab.shell("sbatch -W --wrap='exit 3'");
  EXPECT_THAT(
      lab.out("scontrol show job 1"),
      testing::AllOf(HasSubstr("JobState=FAILED Reason=NonZeroExitCode"), HasSubstr(" ExitCode=3:0\n")));
  EXPECT_EQ(lab.refusal("scontrol show job 2"), "slurm_load_jobs error: Invalid job id specified\n");
}

TEST(Scontrol, HoldsReleasesAndRequeues) {
  const SlurmUser lab;
  lab.out("sbatch -G4 --no-requeue stay.sh; sbatch -G4 -J next stay.sh");
  lab.await_starts(1);
  EXPECT_EQ(lab.out("scontrol hold JobName=next; squeue -hj2 -o %r"), "JobHeldUser\n");
  EXPECT_THAT(lab.out("scontrol hold 1 2>&1"), HasSubstr("runs on"));
  EXPECT_EQ(lab.refusal("scontrol requeue 1"), "Requested operation is presently disabled for job 1\n");
  EXPECT_EQ(lab.refusal("scontrol requeue 2"), "Job is pending execution for job 2\n");
  EXPECT_EQ(lab.refusal("scontrol release 9"), "Invalid job id specified for job 9\n");
  lab.out("scontrol rel 2; scancel 1");
  lab.await_starts(2);
  EXPECT_EQ(lab.refusal("scontrol hold 1"), "Job has already finished for job 1\n");
  lab.out("scontrol requeue 2");
  lab.await_starts(3);
  EXPECT_THAT(lab.out("scontrol show job 2"), HasSubstr(" Restarts=1 "));
}

TEST(Scontrol, UpdatesAJobOrChangesNothing) {
  const SlurmUser lab;
  lab.configure(two_partitions);
  lab.out("sbatch -t 10 stay.sh; sbatch -H -a 1-4 stay.sh");
  lab.await_starts(1);
  lab.out("scontrol update jobid=1 TimeLimit+=1:00:00 name=md; scontrol upd job 1 timel=-5");
  EXPECT_EQ(lab.out("squeue -hj1 -o '%j %l'"), "md 1:05:00\n");
  lab.out(
      "scontrol update JobId=2 Partition=short ArrayTaskThrottle=2 Dependency=afterok:1; scontrol release 2");
  EXPECT_EQ(lab.out("squeue -hj2 -o '%i %P %l %r'"), "2_[1-4%2] short 2:00:00 Dependency\n");
  lab.out("scontrol update JobId=2_3 Dependency= StartTime=2099-01-02");
  EXPECT_EQ(lab.out("squeue -hj2_3 -o '%r %S'"), "BeginTime 2099-01-02T00:00:00\n");

  const auto before = lab.out("squeue -o '%i %j %P %l %E'");
  EXPECT_EQ(lab.refusal("scontrol update job=1 partition=short"),
            "Job is no longer pending execution for job 1\n");
  EXPECT_THAT(lab.refusal("scontrol update job=2 name=x partition=none"),
              HasSubstr("Invalid partition name"));
  EXPECT_THAT(lab.refusal("scontrol update job=2 name=x timelimit=3:00:00"), HasSubstr("time limit"));
  EXPECT_THAT(lab.refusal("scontrol update job=1 name=x TimeLimt=5"), HasSubstr("Did you mean 'TimeLimit'?"));
  EXPECT_THAT(lab.refusal("scontrol update job=1 TimeLimit-=1-0"), HasSubstr("too large"));
  EXPECT_THAT(lab.refusal("scontrol update job=2 dependency=soon"), HasSubstr("Job dependency problem"));
  EXPECT_THAT(lab.refusal("scontrol update name=x"), HasSubstr("JobId="));
  EXPECT_EQ(lab.out("squeue -o '%i %j %P %l %E'"), before);
}

TEST(Scontrol, ShowsTheNodeThePartitionsAndTheSettings) {
  const SlurmUser lab;
  lab.configure(two_partitions);
  lab.out("sbatch -G2 -c4 --mem=2G stay.sh");
  lab.await_starts(1);
  EXPECT_THAT(
      lab.out("scontrol -d show node"),
      testing::AllOf(HasSubstr("   Gres=gpu:k20m:4(S:0-1)\n"), HasSubstr("   GresUsed=gpu:k20m:2(IDX:"),
                     HasSubstr(" State=MIXED "), HasSubstr("   AllocTRES=cpu=4,mem=2G,gres/gpu=2\n")));
  EXPECT_THAT(lab.out("scontrol show part short"), HasSubstr(" MaxTime=02:00:00 "));
  EXPECT_EQ(lab.shell("scontrol show partition none").out, "Partition none not found\n");
  EXPECT_EQ(lab.out("scontrol show config | grep -E '^(MinJobAge|MaxArraySize)'"),
            "MaxArraySize            = 1000001\nMinJobAge               = 300 sec\n");
  EXPECT_EQ(lab.out("SLURM_JOB_NODELIST='gpu[08-10]' scontrol show hostnames"), "gpu08\ngpu09\ngpu10\n");
  EXPECT_THAT(lab.refusal("scontrol shwo job"), HasSubstr("invalid keyword: shwo. Did you mean 'show'?"));
}

TEST(Sinfo, ListsARowForEachPartition) {
  const SlurmUser lab;
  EXPECT_EQ(lab.out("sinfo -o %P"), "PARTITION\nnormal*\n");
  lab.configure(two_partitions);
  lab.out("gpuq daemon stop");
  EXPECT_EQ(lab.out("sinfo -S P"), fmt::format("PARTITION   AVAIL  TIMELIMIT  NODES  STATE NODELIST\n"
                                               "production*    up   infinite      1   idle {0}\n"
                                               "short          up    2:00:00      1   idle {0}\n",
                                               os::host_name()));
  lab.out("sbatch -p short -G1 -c4 stay.sh");
  lab.await_starts(1);
  EXPECT_EQ(lab.out("sinfo -h -o '%t %C %z %m'"), "mix 4/28/0/32 2:8:2 131072\n");
  EXPECT_EQ(lab.out("sinfo -h -p short -O 'gres: ,gresused:'"), "gpu:k20m:2(S:0) gpu:k20m:1(IDX:0)\n");
  EXPECT_EQ(lab.out("sinfo -h -N -o %D; sinfo -h -t idle -o %N; sinfo -h -N -n elsewhere"), "1\n1\n");
  EXPECT_EQ(lab.out("sinfo -h -p short -t idle -o '%P %D %t'"), "short 0 n/a\n");
}

}  // namespace
}  // namespace gpuq::test
