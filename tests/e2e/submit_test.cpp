#include "os/json.h"
#include "support/expect.h"
#include "support/lab.h"

namespace gpuq::test {
namespace {

TEST(Submit, PrintsOnlyTheNumberAndPassesArgumentsUnchanged) {
  const Lab lab;
  const auto run = lab.gpuq({"submit", "--wait", "printf", "[%s]", "a b", "$HOME", "--time", "", "\u2013n"});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.out, "1\n");
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(lab.read("gpuq-1.out"), "[a b][$HOME][--time][][\u2013n]");
}

TEST(Submit, WaitGivesTheJobsStatus) {
  EXPECT_EQ(Lab().gpuq({"submit", "--wait"}, "exit 3\n").status, 3);
}

TEST(Submit, AScriptIsCopiedAtOnce) {
  const Lab lab;
  lab.folder.write("job.sh", "#!/bin/sh\n#GPUQ --hold -o out\necho first $1\n");
  ASSERT_EQ(lab.gpuq({"submit", "job.sh", "draft"}).status, 0);
  lab.folder.write("job.sh", "#!/bin/sh\necho second\n");
  ASSERT_EQ(lab.shell("gpuq release 1 && gpuq wait 1").status, 0);
  EXPECT_EQ(lab.read("out"), "first draft\n");
}

TEST(Submit, OptionsOverrideAScriptInAnyDialect) {
  for (const char* directive : {"#SBATCH --gres=gpu:8", "#BSUB -gpu num=8", "#GPUQ --gpus 8"}) {
    const Lab lab;
    lab.folder.write("job.sh", fmt::format("#!/bin/sh\n{}\necho $CUDA_VISIBLE_DEVICES\n", directive));
    const auto refused = lab.gpuq({"submit", "job.sh"});
    EXPECT_EQ(refused.status, 1);
    EXPECT_EQ(refused.out, "");
    EXPECT_THAT(refused.err, HasSubstr("Override it with --gpus=4."));
    EXPECT_EQ(lab.gpuq({"submit", "--gpus=4", "--wait", "-oout", "-eerr", "job.sh"}).status, 0);
    EXPECT_THAT(lab.read("out"), testing::StartsWith("0,1,2,3\n")) << directive;
  }
}

TEST(Submit, AScriptThatPicksItsOwnCardsGetsAWarning) {
  const Lab lab;
  lab.folder.write("job.sh", "#!/bin/sh\nexport CUDA_VISIBLE_DEVICES=0\n");
  const auto* warning = "job.sh, line 2 sets CUDA_VISIBLE_DEVICES";
  EXPECT_THAT(lab.gpuq({"submit", "job.sh"}).err, HasSubstr(warning));
  const auto answer = Json::parse(lab.gpuq({"submit", "--json", "job.sh"}).out);
  EXPECT_EQ(answer["id"], 2);
  EXPECT_THAT(answer["notices"].get<Words>(), ElementsAre(HasSubstr(warning)));
}

TEST(Submit, NamesAndVariablesThatAreNotUtf8ArriveIntact) {
  Lab lab;
  lab.environment["ODD"] = "\xFF\xC3(\n\x80";
  const auto run = lab.gpuq(
      {"submit", "--wait", "--name", "caf\xE9", "-o", "\xE9.out", "printenv", "ODD", "GPUQ_JOB_NAME"});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(lab.read("\xE9.out"), "\xFF\xC3(\n\x80\ncaf\xE9\n");
}

TEST(Submit, TheSizeLimitOfAScriptIsExact) {
  const Lab lab;
  const auto largest = "#" + std::string(4 * 1024 * 1024 - 1, '\xE9');
  EXPECT_EQ(lab.gpuq({"submit", "--wait"}, largest).status, 0);
  const auto refused = lab.gpuq({"submit"}, largest + "\n");
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("limit of 4M"));
}

TEST(Env, PutsTheOtherSchedulersCommandsOnThePathOnce) {
  const auto run = Lab().shell(R"sh(eval "$(gpuq env)"; once=$PATH; eval "$(gpuq env)"
                                    [ "$once" = "$PATH" ] && sbatch --wrap true && bsub true)sh");
  EXPECT_EQ(run.out, "Submitted batch job 1\nJob <2> is submitted to default queue <normal>.\n") << run.err;
}

}  // namespace
}  // namespace gpuq::test
