#include <fmt/core.h>

#include <array>
#include <tuple>
#include <utility>

#include "shared/in_shared_lab.h"

namespace gpuq::test {
namespace {

using Access = InSharedLab;
using Exchange = std::pair<const char*, const char*>;

// Every command that shows jobs, with all that it can show.
constexpr const char* all_listings = R"(
    gpuq jobs --all; gpuq jobs --all --json; gpuq gpus; gpuq metrics; gpuq usage; gpuq usage --json; gpuq top --once
    for job in 1 2 3 4; do gpuq show $job; gpuq show --json $job; gpuq why $job; gpuq logs $job; gpuq report $job; done
    squeue -o %all; scontrol show job; sacct -a -P -o ALL; sinfo
    bjobs -u all -a -w; bjobs -u all -a -l; bhist -u all -a -l; bpeek 1; bhosts -l; bqueues -l
    bjobs -u all -a -o 'command sub_cwd exec_cwd output_file error_file input_file')";

TEST_F(Access, AnotherUsersJobIsRefusedInEachDialectsOwnWords) {
  const auto& ann = lab->ann;
  ann.start({"--name=hers"});
  ann.submit({"--hold"}, "true");
  // Slurm's words and statuses are those of a real Slurm 22.05.
  constexpr auto refusals = std::to_array<Exchange>({
      {"gpuq cancel --wait 1", "gpuq: error: job 1 is another user's, or an administrator holds it\n1\n"},
      {"gpuq release 2", "gpuq: error: job 2 is another user's, or an administrator holds it\n1\n"},
      {"gpuq cancel --all", "0\n"},
      {"gpuq wait --all", "0\n"},
      {"scancel 1", "scancel: error: Kill job error on job id 1: Access/permission denied\n210\n"},
      {"scancel -f -s TERM 1", "scancel: error: Kill job error on job id 1: Access/permission denied\n210\n"},
      {"scancel --me", "0\n"},
      {"scontrol hold 1", "Invalid user id for job 1\n1\n"},
      {"scontrol release 2", "Invalid user id for job 2\n1\n"},
      {"scontrol suspend 1", "Access/permission denied for job 1\n1\n"},
      {"scontrol requeue 1", "Access/permission denied for job 1\n1\n"},
      {"scontrol update JobId=1 JobName=his", "Invalid user id for job 1\n1\n"},
      {"bkill 1", "Job <1>: User permission denied\n255\n"},
      {"bkill -s TERM 2", "Job <2>: User permission denied\n255\n"},
      {"bstop 1", "Job <1>: User permission denied\n255\n"},
      {"bresume 2", "Job <2>: User permission denied\n255\n"},
      {"bpeek 1", "Job <1>: User permission denied\n255\n"},
      {"bkill 0", "No unfinished job found\n255\n"},
      {"gpuq daemon stop", "gpuq: error: only an administrator can stop the shared queue's daemon\n1\n"},
      {"gpuq daemon disable", "gpuq: error: only root can disable the shared queue\n1\n"},
      {"gpuq as-user 0 0 -- id", "gpuq: error: only root can run a command as another user\n1\n"},
  });
  for (const auto& [line, answer] : refusals) EXPECT_EQ(said(lab->bob, line), answer) << line;
  EXPECT_EQ(ann.shell("squeue -h -S i -o '%i %j %T %r'").out,
            "1 hers RUNNING None\n2 bash PENDING JobHeldUser\n");

  ann.let_go("1");
  EXPECT_EQ(ann.wait("1"), 0);
  EXPECT_EQ(said(lab->bob, "scontrol requeue 1"), "Access/permission denied for job 1\n1\n");
  EXPECT_EQ(said(lab->root, "scancel -u " + ann.name), "0\n");
  EXPECT_EQ(ann.field("2", "state"), "cancelled");
}

TEST_F(Access, NoCommandOrFileGivesAwayAnotherUsersWork) {
  lab->configure(fmt::format("scratch = ['{}/SECRET']", lab->top().native()));
  auto& ann = lab->ann;
  ann.environment["PASSWORD"] = "SECRET";
  ann.shell(R"(mkdir SECRET; cd SECRET; touch SECRET.in; cp /bin/sleep SECRET
      bsub -J one -Jd SECRET -o SECRET.out -e SECRET.err -i SECRET.in 'echo SECRET; srun ./SECRET 600'
      sbatch -H -J two --comment=SECRET --mail-type=END --mail-user=SECRET --wrap 'echo SECRET'
      gpuq submit --hold --name=three -o SECRET.3 true; mkdir SECRET.3; gpuq release 3; gpuq wait 3
      gpuq submit --name=four ./SECRET 600)");
  ASSERT_TRUE(eventually([&] { return ann.field("1", "sampled") != "null"; }));
  ASSERT_THAT(ann.field("3", "cause"), HasSubstr("SECRET"));

  const auto seen = said(lab->bob, all_listings) + said(lab->bob, "gpuq wait 3; gpuq wait --json 3");
  for (const auto line : split(seen, '\n')) {
    EXPECT_THAT(std::string(line), Not(testing::AnyOf(HasSubstr("SECRET"), HasSubstr(ann.folder.native()))));
  }
  EXPECT_EQ(lab->bob.shell("squeue -h -t all -S i -o '%j %u'").out,
            fmt::format("one {0}\ntwo {0}\nthree {0}\nfour {0}\n", ann.name));
  EXPECT_THAT(lab->root.field("4", "command"), HasSubstr("SECRET"));

  // Even knowing every name.
  EXPECT_EQ(lab->bob
                .shell("while read -r file; do test -r $file -o -w $file && echo ${file##*/}; done | sort",
                       lab->root.shell("find $GPUQ_HOME").out)
                .out,
            "gpuq.toml\nlast-good.toml\nleases\nsocket\n");
}

TEST_F(Access, AnotherUsersTextIsNeverATerminalEscape) {
  const auto& ann = lab->ann;
  ann.shell(R"(evil=$'\e]0;evil\a'
      gpuq submit --gpus=4 --name=$evil -- bash -c "echo '$evil'; exec sleep 600"
      sbatch --gres=gpu:1 -J $evil -p $evil -A $evil -q $evil --wckey=$evil --wrap true
      bsub -J $evil -P $evil -g /$evil -w 'done(2)' true
      sbatch -J $evil -d singleton --wrap true)");
  ASSERT_EQ(ann.field("4", "state"), "waiting");
  ASSERT_TRUE(eventually([&] { return ann.output("1").ends_with("\a\n"); }));
  const auto seen = said(lab->bob, all_listings);
  EXPECT_THAT(seen, HasSubstr("evil"));
  for (const auto line : split(seen, '\n')) EXPECT_THAT(std::string(line), Not(HasSubstr("\x1b")));
  EXPECT_THAT(lab->root.shell("script -qc 'gpuq logs 1' /dev/null").out,
              HasSubstr("\n\\x1b]0;evil\\x07\r\n"));
}

TEST_F(Access, ListingsAndNamesAreByUser) {
  const auto& [root, ann, bob] = std::tie(lab->root, lab->ann, lab->bob);
  ann.start({"--name=md"});
  ann.submit({"--name=md", "--hold"}, "true");
  EXPECT_EQ(said(bob, "bjobs"), "No unfinished job found\n0\n");
  EXPECT_EQ(bob.shell("sacct -nX -o jobid; squeue -h --me").out, "");
  EXPECT_EQ(bob.shell("bjobs -u all -noheader -o id; squeue -h -S i -o %i -u " + ann.name).out,
            "1\n2\n1\n2\n");
  EXPECT_EQ(root.shell("sacct -nXP -o jobid").out + bob.shell("sacct -anXP -o jobid").out, "1\n1\n");
  EXPECT_THAT(bob.gpuq({"jobs"}).out, testing::ContainsRegex("JOB +USER +NAME.*\n1 +" + ann.name + " +md"));

  EXPECT_THAT(said(bob, "bsub -w 'done(md)' true"), HasSubstr("md: No matching job found"));
  bob.shell("sbatch -J md -d singleton --wrap true");
  EXPECT_EQ(bob.field("3", "reason"), "null");
}

TEST_F(Access, OnlyAnAdministratorUndoesAnAdministratorsHoldOrStretchesARunningJobsTime) {
  const auto& ann = lab->ann;
  ann.start({"--gpus=4", "--time=2h"});
  ann.submit({"--gpus=1"}, "true");
  EXPECT_EQ(said(ann, "scontrol hold 2 && scontrol release 2 && scontrol update JobId=1 TimeLimit=60"),
            "0\n");
  for (const auto* line : {"scontrol update JobId=1 TimeLimit=61",
                           "scontrol update JobId=1 TimeLimit=UNLIMITED", "scontrol suspend 1"})
    EXPECT_EQ(said(ann, line), "Access/permission denied for job 1\n1\n") << line;

  lab->configure("admins = ['" + lab->bob.name + "']");
  EXPECT_EQ(said(lab->bob, "scontrol hold 2 && scontrol update JobId=1 TimeLimit=90 && scontrol suspend 1"),
            "0\n");
  EXPECT_EQ(said(ann, "scontrol release 2"), "Access/permission denied for job 2\n1\n");
  EXPECT_EQ(ann.shell("squeue -h -j2 -o %r").out, "JobHeldAdmin\n");
  EXPECT_THAT(ann.gpuq({"why", "2"}).out, HasSubstr("An administrator holds it"));
  EXPECT_EQ(said(ann, "bresume 1"), "Job <1>: User permission denied\n255\n");
  EXPECT_EQ(said(lab->bob, "gpuq release 2"), "0\n");
  EXPECT_EQ(said(ann, "gpuq hold 2 && gpuq release 2 && gpuq cancel --wait 1 && gpuq wait 2"), "0\n");
}

}  // namespace
}  // namespace gpuq::test
