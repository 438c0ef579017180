#include "os/json.h"
#include "support/expect.h"
#include "support/lab.h"

namespace gpuq::test {
namespace {

TEST(Check, CountsPerNodeWithNoRegardToTheMachine) {
  const Lab lab;
  lab.folder.write("big.sh",
                   "#!/bin/sh\n#SBATCH -N4 --gres=gpu:h100:8 --ntasks-per-node=8 -c12\n#SBATCH --tmp=1G\n");
  const auto run = lab.gpuq({"check", "--json", "big.sh"});
  ASSERT_EQ(run.status, 0) << run.err;
  const auto answer = Json::parse(run.out);
  EXPECT_EQ(answer["gpus"], 8);
  EXPECT_EQ(answer["cpus"], 96);
  EXPECT_THAT(answer["notices"].get<Words>(), ElementsAre(HasSubstr("--tmp"), HasSubstr("4 nodes")));
  EXPECT_FALSE(exists(lab.home() / "gpuq.db"));
}

TEST(Check, ReadsStandardInputAndAnswersInWords) {
  const auto run = Lab().gpuq({"check", "-"}, "#BSUB -n 2 -R rusage[gpu=1] -W 90 -o out\ndate\n");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, testing::ContainsRegex("GPUs +2\n.*Time limit +1h30m\n"));
  EXPECT_EQ(run.err, "");
}

TEST(Check, FailsOnWhatItDoesNotUnderstand) {
  const auto run = Lab().gpuq({"check", "--json", "-"}, "#!/bin/sh\n#SBATCH --time=\x1b[2J\n");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.out, "");
  EXPECT_THAT(run.err, HasSubstr("'\\x1b[2J' is not MINUTES, H:M:S or D-H:M:S (line 2)"));
}

}  // namespace
}  // namespace gpuq::test
