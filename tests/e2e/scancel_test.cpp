#include "e2e/slurm_user.h"

namespace gpuq::test {
namespace {

TEST(Scancel, CancelsOnlyWhatPassesEveryFilter) {
  const SlurmUser lab;
  lab.out("sbatch -J a stay.sh; for job in 'a -p x' 'a -p y' b b c; do sbatch -H -J $job stay.sh; done");
  lab.await_starts(1);
  const auto left_after = [&](const std::string& line) {
    return lab.out(line + "; squeue -h -t PD,R -S i -o %i | xargs");
  };
  EXPECT_EQ(left_after("scancel -n a -u $USER -p x"), "1 3 4 5 6\n");
  EXPECT_EQ(left_after("scancel -n b 3 4"), "1 3 5 6\n");
  EXPECT_EQ(left_after("scancel -n A; scancel -n ''"), "1 3 5 6\n");
  EXPECT_EQ(left_after("printf 'n\\ny\\n' | scancel -i 5,6 >/dev/null"), "1 3 5\n");
  EXPECT_EQ(left_after("scancel --me --state=pending"), "1\n");
  EXPECT_EQ(left_after("scancel -s KILL 1"), "\n");
}

TEST(Scancel, AMistakeCancelsNothing) {
  const SlurmUser lab;
  lab.out("sbatch -H stay.sh");
  EXPECT_THAT(lab.refusal("scancel"), HasSubstr("No job identification provided"));
  EXPECT_THAT(lab.refusal("scancel 1 x"), HasSubstr("Invalid job id x"));
  EXPECT_THAT(lab.refusal("scancel --me ''"), HasSubstr("Invalid job id"));
  EXPECT_THAT(lab.refusal("scancel --me -p ''"), HasSubstr("the list is empty"));
  EXPECT_THAT(lab.refusal("scancel -u no-such-user"), HasSubstr("Invalid user name"));
  EXPECT_THAT(lab.refusal("scancel -s USR3 1"), HasSubstr("Unknown job signal"));
  EXPECT_THAT(lab.refusal("scancel 1.0"), HasSubstr("cannot single out a step"));
  EXPECT_EQ(lab.state("1"), "held");
}

TEST(Scancel, AJobThatIsGoneIsAnErrorOnlyForASignal) {
  const SlurmUser lab;
  lab.out("sbatch -W --wrap=true");
  EXPECT_EQ(lab.out("scancel 1 99 2>&1"), "");
  EXPECT_EQ(lab.refusal("scancel -s USR1 99"),
            "scancel: error: Kill job error on job id 99: Invalid job id specified\n");
}

TEST(Scancel, ASignalGoesToTheStepsUnlessTheScriptIsNamed) {
  const SlurmUser lab;
  const auto job = lab.start({}, "trap 'echo one >>got' USR1; trap 'echo two >>got' USR2");
  EXPECT_THAT(lab.out("scancel -s USR1 2>&1 " + job), HasSubstr("nothing gets the signal"));
  lab.out("scancel -b --signal=SIGUSR2 " + job);
  lab.await_output("cat got", "two\n");
  lab.out("scancel -s usr1 " + job + ".batch");
  lab.await_output("cat got", "two\none\n");
}

TEST(Scancel, AJobIsCompletingUntilItsProcessesEnd) {
  const SlurmUser lab;
  const auto job = lab.start({}, "trap '' TERM");
  lab.out("scancel " + job);
  EXPECT_EQ(lab.out("squeue -h -o %t"), "CG\n");
  EXPECT_THAT(lab.out("sacct -nPX -o state -j " + job), testing::StartsWith("CANCELLED by "));
  lab.let_go(job);
  lab.await_output("squeue -h -t all -o %t", "CA\n");
}

}  // namespace
}  // namespace gpuq::test
