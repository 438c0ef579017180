#include "e2e/slurm_user.h"
#include "store/store.h"

namespace gpuq::test {
namespace {

TEST(Squeue, ListsPendingJobsFirstWithTheirReasons) {
  const SlurmUser lab;
  lab.out("sbatch -J production --gres=gpu:4 stay.sh");
  lab.await_starts(1);
  lab.out(R"(sbatch -H -J held stay.sh; sbatch -J next -G1 stay.sh; sbatch -J after -d afterok:1 stay.sh
             sbatch -J later --begin=2099-01-02T03:04 -t 1-2 stay.sh)");
  EXPECT_EQ(lab.out("squeue | head -n1"),
            "             JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)\n");
  EXPECT_EQ(lab.out("squeue -h -o '%.3i %.8j %2t %R'"),
            "  3     next PD (Resources)\n"
            "  4    after PD (Dependency)\n"
            "  5    later PD (BeginTime)\n"
            "  2     held PD (JobHeldUser)\n"
            "  1 producti R  " +
                os::host_name() + '\n');
  EXPECT_EQ(lab.out("squeue -h -j5 -o '%S %e %l %L'"),
            "2099-01-02T03:04:00 2099-01-03T05:04:00 1-02:00:00 1-02:00:00\n");
  EXPECT_EQ(lab.out("squeue -j 1,3,4 -S -i -O 'JobID:.3|,gres:12,tres-per-job:12,dependency:'"),
            "JOB|TRES_PER_NODTRES_PER_JOBDEPENDENCY\n"
            "  4|N/A         N/A         afterok:1(unfulfilled)\n"
            "  3|N/A         gres:gpu:1  (null)\n"
            "  1|gres:gpu:4  N/A         (null)\n");
  EXPECT_EQ(lab.out("squeue -h -n LATER -o %.5l"), "1-02:00:00\n") << "a time is never cut";
  EXPECT_EQ(lab.out("squeue --start -h -o %i | head -n1"), "5\n");
}

TEST(Squeue, AnswersTheCallsOfWorkflowTools) {
  const SlurmUser lab;
  lab.out(
      "sbatch -J a -p short -W --wrap=true; sbatch -J a -H stay.sh; sbatch -J b -p short -A Lab -H stay.sh");
  EXPECT_EQ(lab.out("squeue '--format=%i|%T' --states=all --noheader --name a"), "2|PENDING\n1|COMPLETED\n");
  EXPECT_EQ(lab.out("squeue --noheader -o '%i %t' -t all -p short -u $USER"), "1 CD\n3 PD\n");
  EXPECT_EQ(lab.out("squeue --noheader --format='%i %t' --job '1,3,99'"), "3 PD\n");
  EXPECT_EQ(lab.out("squeue -h -u $USER -t R,PD,S,CG | awk '{print $1}'"), "2\n3\n");
  EXPECT_EQ(lab.out("squeue -n b -u $(id -u) --partition short | wc -l"), "2\n");
  EXPECT_EQ(lab.out("squeue --me -A lab -ho %i"), "3\n");
}

TEST(Squeue, ObjectsToOneUnknownJobButNotToAFinishedOne) {
  const SlurmUser lab;
  lab.out("sbatch -W --wrap=true");
  EXPECT_EQ(lab.out("squeue -j 1 -o %i"), "JOBID\n");
  EXPECT_EQ(lab.out("squeue -j 8,9 -o %i"), "JOBID\n");
  EXPECT_EQ(lab.refusal("squeue -j 9"), "slurm_load_jobs error: Invalid job id specified\n");
}

TEST(Squeue, ForgetsAJobThatEndedLongAgoButSacctDoesNot) {
  const SlurmUser lab;
  lab.out("sbatch -W --wrap=true; gpuq daemon stop");
  {
    Store store(lab.home() / "gpuq.db");
    auto job = *store.find(JobId{1});
    job.outcome->ended -= Seconds(301);
    store.update(job);
    store.commit();
  }
  EXPECT_EQ(lab.out("squeue -h -t all"), "");
  EXPECT_THAT(lab.refusal("squeue -j 1"), HasSubstr("Invalid job id specified"));
  EXPECT_THAT(lab.refusal("scontrol show job 1"), HasSubstr("`sacct -j 1` has it"));
  EXPECT_EQ(lab.out("sacct -nPX -j 1 -o state"), "COMPLETED\n");
}

TEST(Squeue, PendingTasksShareARow) {
  const SlurmUser lab;
  lab.out("sbatch --array=1-6%1 stay.sh; sbatch -d afterany:1 stay.sh");
  lab.await_starts(1);
  EXPECT_EQ(lab.out("squeue -h -j 1 -o '%i %F %K %r'"),
            "1_[2-6%1] 1 2-6%1 JobArrayTaskLimit\n1_1 1 1 None\n");
  EXPECT_EQ(lab.out("squeue -h -t PD -o %E | tail -n1"), "afterany:1_*(unfulfilled)\n");
  lab.out("scancel 1_3 '1_[5-6]'");
  EXPECT_EQ(lab.out("squeue -h -r -j 1 -S i -o '%i %t'"), "1_1 R\n1_2 PD\n1_4 PD\n");
  EXPECT_EQ(lab.out("squeue -h -j 1_4 -o %i; squeue -h -j 1_99"), "1_4\n");
}

TEST(Squeue, ShowsJobsOfEveryDialect) {
  const SlurmUser lab;
  lab.out("gpuq submit --hold --gpus 2 --name own -- true; bsub -H -J lsf -n 4 -W 90 true");
  EXPECT_EQ(lab.out("squeue -h -S i -o '%j %b %C %l %a'"),
            "own gres:gpu:2 2 UNLIMITED (null)\nlsf N/A 4 1:30:00 (null)\n");
  EXPECT_EQ(
      lab.out("squeue -h -o %all | wc -l; scontrol -o -d show job | wc -l; sacct -j 1,2 -n -o all | wc -l"),
      "2\n2\n2\n");
}

TEST(Squeue, VariablesGiveWayToOptions) {
  const SlurmUser lab;
  lab.out("sbatch -H -J a stay.sh; sbatch -H -J b -b 2099-01-02 stay.sh; scontrol release 2");
  EXPECT_EQ(lab.out("SQUEUE_FORMAT=%j SQUEUE_SORT=j squeue -h"), "a\nb\n");
  EXPECT_EQ(lab.out("SQUEUE_FORMAT=%j SQUEUE_NAMES=a squeue -h -n b -O jobid:"), "2\n");
  EXPECT_EQ(lab.out("SQUEUE_FORMAT2=name: SQUEUE_NAMES=a squeue -h"), "a\n");
  EXPECT_EQ(lab.out("SLURM_TIME_FORMAT=%Y squeue -h -j2 -o %S"), "2099\n");
  EXPECT_THAT(lab.refusal("SQUEUE_STATES=runing squeue"), HasSubstr("Did you mean 'RUNNING'?"));
}

TEST(Squeue, UsersTextStaysText) {
  const SlurmUser lab;
  lab.out(R"(sbatch -H -J $'a|b\e[2J\nc' --comment='x;y' stay.sh)");
  EXPECT_EQ(lab.out("squeue -h -o '%i|%j'"), "1|a\\x7cb\\x1b[2J\\x0ac\n");
  EXPECT_EQ(lab.out("sacct -nP -j1 -o jobname,state"), "a\\x7cb\\x1b[2J\\x0ac|PENDING\n");
  EXPECT_EQ(lab.out("sacct -nP --delimiter=';' -j1 -o comment,state"), "x\\x3by;PENDING\n");
  EXPECT_EQ(lab.out("scontrol show job 1 | sed -n 1p"), "JobId=1 JobName=a|b\\x1b[2J\\x0ac\n");
}

TEST(Squeue, PastedLinesWorkWithOneNotice) {
  const SlurmUser lab;
  lab.out("sbatch -H -a 1-3 stay.sh");
  const auto run = lab.shell("squeue –noheader –j 1_[2–3] –o “%i %t”");
  EXPECT_EQ(run.out, "1_[2-3] PD\n");
  EXPECT_EQ(run.err, "squeue: notice: typographic dashes, quotes or spaces were read as plain ones\n");
  lab.out("scontrol update JobId=1 Comment=“first try” Name=md");
  EXPECT_EQ(lab.out("squeue -h -o '%j: %k'"), "md: first try\n");
  EXPECT_EQ(lab.out("scontrol show job 1 –o | wc -l"), "1\n");
}

TEST(Squeue, MistakesAreRefusedWithTheFix) {
  const SlurmUser lab;
  EXPECT_THAT(lab.refusal("squeue --noheder"), HasSubstr("Did you mean '--noheader'?"));
  EXPECT_THAT(lab.refusal("squeue -O Partiton"), HasSubstr("Did you mean 'Partition'?"));
  EXPECT_THAT(lab.refusal("squeue -o %-10i"), HasSubstr("%10i to align left"));
  EXPECT_THAT(lab.refusal("squeue -j abc"), HasSubstr("Invalid job id abc"));
  EXPECT_THAT(lab.refusal("squeue 7"), HasSubstr("-j"));
  EXPECT_THAT(lab.refusal("squeue --json"), HasSubstr("gpuq jobs --json"));
  EXPECT_THAT(lab.refusal("squeue -M other"), HasSubstr("there is no cluster 'other'"));
}

TEST(SlurmCommands, EachIsListedAndHasAnExample) {
  const SlurmUser lab;
  const auto overview = lab.gpuq({"help"}).out;
  for (const char* name : {"squeue", "sinfo", "scontrol", "sacct", "scancel", "sacctmgr"}) {
    EXPECT_THAT(overview, HasSubstr(name));
    EXPECT_THAT(lab.out(fmt::format("{} --help", name)), HasSubstr(fmt::format("\nExample:\n  {} ", name)));
  }
  EXPECT_FALSE(std::filesystem::exists(lab.home())) << "asking for help should start nothing";
}

}  // namespace
}  // namespace gpuq::test
