#include "backend/slurm/dependency_argument.h"
#include "job/record.h"
#include "support/expect.h"
#include "support/private_slurm.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

// What Slurm itself holds of the job that the command submits.
std::string as_slurm_sees(const Lab& lab, const std::string& command) {
  const auto run = lab.shell(command + " >id && scontrol -o show job \"$(grep -o '[0-9]*' id | head -1)\"");
  EXPECT_EQ(run.status, 0) << command << '\n' << run.err;
  return run.out;
}

TEST(SubmittingOnSlurm, SlurmUnderstandsWhatItIsAsked) {
  GPUQ_NEEDS_SLURM();
  QueueLab lab;
  const PrivateSlurm slurm(lab);
  lab.configure("[slurm]\noptions = ['--account=lab', '--tmp=0']\n[slurm.queues]\nnight = 'short'\n");
  lab.folder.write(
      "job.sh",
      "#!/bin/sh\n#SBATCH -H -N2 -n4 --mem-per-cpu=1G --time-min=5 -t 10 -x node2\n#BSUB -W 1\ntrue\n");
  const std::vector<std::pair<std::string, Words>> cases{
      {"gpuq bsub -H -q night -W 2:00 -n 4 -R 'span[ptile=2] rusage[gpu=1:mem=2000]' -m 'node2 node3' true",
       {"Partition=short ", "TimeLimit=02:00:00 ", "NumNodes=2-2 ", "NumTasks=4 ", "TresPerNode=gres:gpu:2",
        "MinMemoryNode=2000M ", "ReqNodeList=node[2-3] ", "Account=lab ", "Requeue=0 ",
        "GresEnforceBind=Yes"}},
      {"gpuq bsub -J 'a[2-6:2]%2' -w 'ended(1)' -P chem -r -b 2099:1:2:3:04 -N -u ann@example.org -slurm "
       "--contiguous true",
       {"ArrayTaskId=2,4,6%2 ", "Dependency=afterany:1", "Account=chem ", "Requeue=1 ",
        "MailUser=ann@example.org ", "Contiguous=1 ", "EligibleTime=2099-01-02T03:04:00"}},
      {"gpuq submit job.sh",
       {"NumNodes=2-2 ", "MinMemoryCPU=1G ", "TimeLimit=00:10:00 TimeMin=00:05:00", "ExcNodeList=node2 "}},
      {"gpuq submit --hold --gpus 8 -- true -multidir a b", {"NumNodes=2-2 ", "TresPerNode=gres:gpu:4"}},
      {"gpuq submit --hold --name '--nice=9 $(x)\n#SBATCH -N3' -- true",
       {"JobName=--nice=9 $(x)\\x0a#SBATCH -N3 ", "Nice=0 ", "NumNodes=1-1 "}},
  };
  for (const auto& [command, fragments] : cases) {
    const auto record = as_slurm_sees(lab, command);
    for (const auto& fragment : fragments) EXPECT_THAT(record, HasSubstr(fragment));
  }
  EXPECT_THAT(lab.shell("gpuq bsub -w 'done(999)' true").err, HasSubstr("No matching job found"));
  EXPECT_THAT(lab.shell("gpuq bsub -q short -W 9:00 true").err,
              HasSubstr("allows 8h. Override it with -W 480"));
}

TEST(SubmittingOnSlurm, SaysSoWhereLinkedCardsCannotBeAskedFor) {
  GPUQ_NEEDS_SLURM();
  QueueLab lab;
  const PrivateSlurm slurm(lab, {"--no-topology"});
  const auto run = lab.gpuq({"submit", "--hold", "--gpus=2", "--", "true"});
  EXPECT_EQ(run.out, "1\n");
  EXPECT_THAT(run.err, HasSubstr("gres.conf gives no Cores"));
  EXPECT_THAT(lab.gpuq({"submit", "--gpus=2", "--links=p2p", "--", "true"}).err,
              HasSubstr("Override it with --links=any"));
}

TEST(OldDependencies, AreJudgedBeforeSlurmCanForgetThem) {
  using enum Condition::Kind;
  const auto ended = [](int id, JobState state, Seconds ago) {
    return JobRecord{
        .id = JobId{id}, .state = state, .outcome = Outcome{.state = state, .ended = current_time() - ago}};
  };
  const std::vector records{ended(1, JobState::Completed, Seconds(9999)),
                            ended(2, JobState::Failed, Seconds(9999)),
                            ended(3, JobState::Failed, Seconds(-9999)), JobRecord{.id = JobId{4}}};
  const auto on = [](Condition::Kind kind, int id) { return Condition{kind, JobId{id}}; };
  const auto left_of = [&](const Dependencies& dependencies) {
    return cluster::dependency_argument(cluster::still_to_be_met(dependencies, records));
  };
  EXPECT_EQ(
      left_of({{on(Succeeded, 1)}, {on(Failed, 2)}, {on(Ended, 2)}, {on(Succeeded, 3)}, {on(Ended, 4)}}),
      "afterok:3,afterany:4");
  EXPECT_EQ(left_of({{on(Succeeded, 2), on(Succeeded, 4)}}), "afterok:4");
  EXPECT_EQ(left_of({{on(Succeeded, 1), on(Succeeded, 4)}}), "");
  EXPECT_THAT([&] { left_of({{on(Succeeded, 2)}}); }, fails_with("job 2 has already ended without success"));
  EXPECT_THAT([&] { left_of({{on(Ended, 5)}}); }, fails_with("no job 5"));
}

}  // namespace
}  // namespace gpuq::test
