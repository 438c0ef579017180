#include <unistd.h>

#include "e2e/slurm_user.h"

namespace gpuq::test {
namespace {

TEST(Sacct, PrintsSlurmsTableWithARowForEachStep) {
  const SlurmUser lab;
  lab.shell("sbatch -W -J equilibration -A lab -c2 --wrap='srun true; srun sh -c \"exit 2\"; exit 3'");
  lab.out("scancel $(sbatch --parsable -H stay.sh)");
  EXPECT_EQ(lab.out("sacct -j 1,2"),
            "JobID           JobName  Partition    Account  AllocCPUS      State ExitCode \n"
            "------------ ---------- ---------- ---------- ---------- ---------- -------- \n"
            "1            equilibra+     normal        lab          2     FAILED      3:0 \n"
            "1.batch           batch                   lab          2     FAILED      3:0 \n"
            "1.0                true                   lab          2  COMPLETED      0:0 \n"
            "1.1                  sh                   lab          2     FAILED      2:0 \n"
            "2               stay.sh     normal                     1 CANCELLED+      0:0 \n");
  EXPECT_EQ(lab.out("sacct -nP -j 1.1,1.batch -o jobid"), "1.batch\n1.1\n");
  EXPECT_EQ(lab.out("sacct -np -X -j 1,2 -o state,derivedexitcode"),
            fmt::format("FAILED|2:0|\nCANCELLED by {}|0:0|\n", getuid()));
  EXPECT_THAT(lab.out("sacct -nP -j 1.batch -o maxrss --units=K"), testing::MatchesRegex("[1-9][0-9]*K\n"));
  EXPECT_EQ(lab.out("sacct -P -j 99 -b"), "JobID|State|ExitCode\n");
}

TEST(Sacct, RunningStepsAreListedEverywhere) {
  const SlurmUser lab;
  lab.out("sbatch -G2 --mem=1536M --wrap='srun -J md -G1 sh stay.sh'");
  lab.await_starts(1);
  EXPECT_EQ(lab.out("sacct -nP -S now-1day -o jobid,state,end,ntasks"),
            "1|RUNNING|Unknown|\n1.batch|RUNNING|Unknown|1\n1.0|RUNNING|Unknown|1\n");
  EXPECT_THAT(lab.out("sacct -nP -j 1 -X -o alloctres"), HasSubstr(",gres/gpu=2,mem=1.50G,node=1"));
  EXPECT_THAT(lab.out("sacct -nP -j 1.0 -o alloctres"), HasSubstr(",gres/gpu=1,"));
  EXPECT_EQ(lab.out("squeue -s -h -o '%i %j'"), "1.0 md\n1.batch batch\n");
  EXPECT_THAT(lab.out("scontrol show step 1.0"), testing::StartsWith("StepId=1.0 "));
}

TEST(Sacct, AnswersTheCallsOfWorkflowTools) {
  const SlurmUser lab;
  lab.out("sbatch -W -J run-1 -A md -t 5 --wrap=true; sbatch -H -a 0-2%2 stay.sh");
  const auto host = os::host_name();
  EXPECT_EQ(lab.out("sacct -o JobID,State,NodeList --parsable2 -j 1 -j 2"),
            fmt::format("JobID|State|NodeList\n1|COMPLETED|{0}\n1.batch|COMPLETED|{0}\n"
                        "2_[0-2%2]|PENDING|None assigned\n",
                        host));
  EXPECT_EQ(lab.out("sacct -S now-1day -nu $USER -o Account%20 | sed -n 1p"), "                  md \n");
  EXPECT_EQ(lab.out("sacct -P -n --format=JobIdRaw,State -j 1"), "1|COMPLETED\n1.batch|COMPLETED\n");
  EXPECT_EQ(lab.out("sacct -X --parsable2 --clusters all --noheader --format=JobIdRaw,State "
                    "--starttime 2020-12-23T16:00 --endtime now --name run-1"),
            "1|COMPLETED\n");
  EXPECT_EQ(lab.out("sacct -j 1 -n -X -o nodelist%-256"), fmt::format("{:256} \n", host));
  EXPECT_EQ(lab.out("sacct -X --noheader --format=jobid,state%20 --job '1,99'"),
            "1                       COMPLETED \n");
  EXPECT_EQ(
      lab.out(
          "sacct -S now-1day --name run-1 -u $USER -o JobID,JobName,State,ExitCode,Reason,Timelimit -P -X"),
      "JobID|JobName|State|ExitCode|Reason|Timelimit\n1|run-1|COMPLETED|0:0|None|00:05:00\n");
}

TEST(Sacct, SelectsByTimeAndState) {
  const SlurmUser lab;
  lab.shell("sbatch -W --wrap=true; sbatch -W --wrap=false; sbatch stay.sh; sbatch -H stay.sh");
  lab.await_starts(1);
  const auto ids = [&](const std::string& options) {
    return lab.out("sacct -nXP -o jobid " + options + " | xargs");
  };
  EXPECT_EQ(ids("-S now-1hour"), "1 2 3\n");
  EXPECT_EQ(ids("-S now-2hours -E now-1hour"), "\n");
  EXPECT_EQ(ids("-S now-1hour -E now -s F,TO"), "2\n");
  EXPECT_EQ(ids("-S now-1hour -E now -s R"), "1 2 3\n");
  EXPECT_EQ(ids("-s CD -j 1,2"), "1\n");
  EXPECT_THAT(lab.shell("sacct -s F").err, HasSubstr("add -S today -E now"));
  EXPECT_THAT(lab.refusal("sacct -S now -E now-1hour"), HasSubstr("is after end time"));
  EXPECT_THAT(lab.refusal("sacct -S soon"), HasSubstr("Invalid time specification"));
}

TEST(Sacct, DuplicatesAreTheRunsBeforeARequeue) {
  const SlurmUser lab;
  lab.out("sbatch stay.sh");
  lab.await_starts(1);
  lab.out("scontrol requeuehold 1");
  lab.await_output("squeue -h -O statecompact:3,restartcnt:", "PD 1\n");
  EXPECT_EQ(lab.out("sacct -nPb -j 1"), "1|PENDING|0:0\n");
  EXPECT_EQ(lab.out("sacct -nPbD -j 1"), "1|REQUEUED|0:0\n1.batch|CANCELLED|0:15\n1|PENDING|0:0\n");
}

TEST(Sacct, WhatIsNotMeasuredIsBlankWithANotice) {
  const SlurmUser lab;
  lab.out("sbatch -W --wrap=true");
  const auto run = lab.shell("SACCT_FORMAT=job,avepages sacct -nP -j 1.batch");
  EXPECT_EQ(run.out, "1.batch|\n");
  EXPECT_EQ(run.err, "sacct: notice: left blank, as gpuq does not measure them: AvePages\n");
  EXPECT_THAT(lab.refusal("sacct -o Elapsd"), HasSubstr("Did you mean 'Elapsed'?"));
}

TEST(Sacctmgr, ListsTheAccountsInUse) {
  const SlurmUser lab;
  const std::string check = "sacctmgr -n -s list user $USER format=account%20";
  EXPECT_EQ(lab.out(check), "");
  lab.out("sbatch -H -A md --qos=long stay.sh");
  EXPECT_EQ(lab.out("SBATCH_ACCOUNT=new " + check), "                  md \n                 new \n");
  EXPECT_EQ(lab.out("sacctmgr -nP show assoc where account=md format=account,qos"), "md|long\n");
  EXPECT_EQ(lab.out("sacctmgr -n -s list user somebody-else"), "");
  EXPECT_THAT(lab.refusal("sacctmgr add account md"), HasSubstr("no accounts to manage"));
}

}  // namespace
}  // namespace gpuq::test
