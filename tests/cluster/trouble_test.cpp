// A Slurm that is slow, down, forgetful or unwilling, and users who make it hard to read.

#include <csignal>

#include "config/slurm_programs.h"
#include "lsf_site/lsf_user.h"
#include "support/private_slurm.h"

namespace gpuq::test {
namespace {

using testing::AllOf;

// Puts a script before Slurm's own command, which it can call as $REAL.
void intercept(LsfUser& lab, const std::string& program, const std::string& script) {
  const auto path = lab.folder.write(
      "site/" + program, fmt::format("#!/bin/bash\nREAL={}\n{}\n", slurm_program(program).native(), script));
  lab.environment["PATH"].insert(0, path.parent_path().native() + ':');
}

constexpr std::string_view lost_reply =
    "echo 'sbatch: error: Batch job submission failed: Socket timed out on send/recv operation' >&2; exit 1";

TEST(TroubleOnSlurm, ASubmissionWhoseReplyIsLostIsFoundOrCannotRun) {
  GPUQ_NEEDS_SLURM();
  LsfUser lab;
  const PrivateSlurm slurm(lab);
  intercept(lab, "sbatch", fmt::format("$REAL \"$@\" >/dev/null; {}", lost_reply));
  const auto found = lab.shell("bsub -o out 'echo once >>runs'");
  EXPECT_EQ(found.out, "Job <1> is submitted to default queue <gpu-main>.\n");
  EXPECT_THAT(found.err, HasSubstr("reply was lost"));
  EXPECT_EQ(lab.wait("1"), 0);

  // The controller gets to this one only after gpuq has given up.
  intercept(lab, "sbatch",
            fmt::format(R"(cp "${{@: -1}}" script; printf '%q ' $REAL "${{@:1:$#-1}}" script >later; {})",
                        lost_reply));
  EXPECT_THAT(lab.complaint("bsub -o out 'echo twice >>runs'"),
              AllOf(HasSubstr("did not answer"), HasSubstr("Job not submitted")));
  EXPECT_EQ(lab.out("bash later"), "2\n");
  EXPECT_NE(lab.wait("2"), 0);
  EXPECT_EQ(lab.read("runs"), "once\n");
}

TEST(TroubleOnSlurm, CommandsGiveUpOnASilentControllerButAWaitGoesOn) {
  GPUQ_NEEDS_SLURM();
  LsfUser lab;
  const PrivateSlurm slurm(lab);
  const auto job = lab.start({});
  os::send_signal(slurm.controller(), SIGSTOP);
  lab.configure("[slurm]\ntimeout = '1s'");
  for (const auto* line : {"bsub touch ran", "bjobs", "bkill 1"})
    EXPECT_THAT(lab.complaint(line), HasSubstr("Slurm's controller did not answer")) << line;
  os::send_signal(slurm.controller(), SIGCONT);
  lab.configure("");

  intercept(lab, "squeue", R"(
    echo >>calls
    case $(wc -l <calls) in
      2) echo 'slurm_load_jobs error: Protocol authentication error' >&2; exit 1 ;;
      3|4) echo 'slurm_load_jobs error: Unable to contact slurm controller (connect failure)' >&2; exit 1 ;;
      5) touch go-1 ;;
    esac
    exec $REAL "$@")");
  const auto waited = lab.gpuq({"wait", job});
  EXPECT_EQ(waited.status, 0);
  EXPECT_THAT(split(trim(waited.err), '\n'), ElementsAre(HasSubstr("still waiting for job 1")));
  EXPECT_EQ(lab.out("bjobs -a -noheader -o jobid"), "1\n");
}

TEST(TroubleOnSlurm, NeitherJobsNamesNorVariablesUpsetAListing) {
  GPUQ_NEEDS_SLURM();
  LsfUser lab;
  const PrivateSlurm slurm(lab, {"--set", "MaxArraySize=500"});
  lab.environment["NAME"] = "x|y\n2|z\x1f\nJobId=2 JOB_GRES=gpu GRES=gpu:1(IDX:3) ";
  lab.out(R"(sbatch -J "$NAME" --comment="$NAME" --gres=gpu:1 --wrap 'sleep 600'
             sbatch -H --array=$(seq -s, 1 3 300),302 --wrap true)");
  for (const auto* setting :
       {"SQUEUE_FORMAT=%j", "SQUEUE_STATES=CD", "SQUEUE_USERS=nobody", "SQUEUE_ARRAY=1",
        "SINFO_PARTITION=short", "SLURM_TIME_FORMAT=relative", "SLURM_BITSTR_LEN=8", "SLURM_CLUSTERS=other",
        "SBATCH_WAIT=1", "SBATCH_PARTITION=none", "SCANCEL_NAME=q"}) {
    const auto parts = split(setting, '=');
    lab.environment[std::string(parts[0])] = parts[1];
  }
  EXPECT_EQ(lab.out("bsub -H -o out true"), "Job <3> is submitted to default queue <gpu-main>.\n");
  lab.await_states("1 3", "RUN PSUSP");
  EXPECT_EQ(lab.field("1", "name"), lab.environment["NAME"]);
  EXPECT_EQ(lab.out("bjobs -noheader | grep -c \"^2 .*$(LC_ALL=C date +%b)\\|^2 .*wrap\""), "101\n");
  EXPECT_EQ(lab.out("bqueues -noheader | wc -l"), "4\n");
  lab.out("bkill 0");
  lab.await_states("1 3", "EXIT EXIT");
  const std::string array(trim(lab.out(
      "env -u SLURM_CLUSTERS -u SBATCH_WAIT -u SBATCH_PARTITION sbatch --parsable -H -a 1-3 --wrap true")));
  lab.out("bkill " + array);
  lab.await_states(array, "EXIT EXIT EXIT");

  EXPECT_THAT(lab.complaint("bsub -J 'a[1-500]' true"),
              AllOf(HasSubstr("Invalid job array specification"), HasSubstr("Job not submitted")));
  EXPECT_EQ(lab.out("ls $GPUQ_HOME/clusters/*/requests | wc -l"), "1\n");
}

TEST(TroubleOnSlurm, AListOfRecentJobsDoesNotSearchASitesWholePast) {
  GPUQ_NEEDS_SLURM();
  LsfUser lab;
  const PrivateSlurm slurm(lab);
  intercept(lab, "sacct",
            "[[ $* =~ now-[0-9]{1,6}\\  ]] || { echo 'Too wide of a date range' >&2; exit 1; }");
  EXPECT_EQ(lab.shell("gpuq jobs --json").err, "");
  EXPECT_THAT(lab.shell("gpuq jobs --all").err, AllOf(HasSubstr("may be missing"), HasSubstr("Too wide")));
}

class ForgottenOnSlurm : public testing::TestWithParam<bool> {};

TEST_P(ForgottenOnSlurm, JobsAreStillKnownOnceTheControllerHasDroppedThem) {
  GPUQ_NEEDS_SLURM();
  const bool has_accounts = GetParam();
  LsfUser lab;
  const PrivateSlurm slurm(lab, has_accounts ? Words{"--accounting"} : Words{});
  lab.configure("[slurm.queues]\nquick = 'short'");
  lab.out(R"(bsub -q quick -P water -J a -o out 'exit 3'; bsub -H -J b true; bsub -H -J 'c[1-3]' -o out true
             sbatch -J d --wrap 'exit 4'; bkill 2 '3[2]'; bresume 3; gpuq wait 1 2 3 4 || true)");
  // It would take the controller minutes to drop them.
  intercept(lab, "squeue", R"(exec $REAL --name=e "$@")");

  const std::string own =
      "a EXIT 3 quick water b EXIT - gpu-main default c[1] DONE - gpu-main default "
      "c[2] EXIT - gpu-main default c[3] DONE - gpu-main default";
  lab.await_output("bjobs -a -noheader -o 'name stat exit_code queue project' | xargs",
                   own + (has_accounts ? " d EXIT 4 gpu-main default\n" : "\n"));
  EXPECT_EQ(lab.wait("1"), 3);
  EXPECT_EQ(lab.shell("bjobs 4").status, has_accounts ? 0 : 255);
  EXPECT_THAT(lab.complaint("bsub -w 'done(1)' true"), HasSubstr("could never start"));
}

INSTANTIATE_TEST_SUITE_P(Accounts, ForgottenOnSlurm, testing::Bool());

}  // namespace
}  // namespace gpuq::test
