#include "bsub/lsf_lab.h"

namespace gpuq::test {
namespace {

// What becomes of a job with this -w expression, if the other jobs stay as they are.
std::string fate_under(const QueueLab& lab, const std::string& expression) {
  const auto job = bsub(lab, {"-w", expression, "true"});
  return lab.state(job) == "waiting" ? lab.field(job, "reason/kind") : "met";
}

TEST(BsubDependencies, EachConditionIsJudgedAsTheOtherJobsStand) {
  const QueueLab lab;
  lab.wait(bsub(lab, {"-J", "prep", "true"}));
  lab.wait(bsub(lab, {"-J", "2nd", "exit 3"}));
  lab.start({"--name", "md-running"});
  bsub(lab, {"-J", "md-held", "-H", "true"});
  lab.wait(bsub(lab, {"-J", "scan[1-4]", "exit $((LSB_JOBINDEX == 2 ? 7 : 0))"}));

  const std::vector<std::pair<std::string, Words>> expressions{
      {"met",
       {"1", "prep", "done(\"prep\") && ended('2nd')", "exit(2)", "exit(2,3)", "exit(2, >= 2)", "started(3)",
        "!started(4)", "done(2) || done(1)", "!(done(2) || exit(1))", "(2 && 3) || (1 && exit(2))",
        "!done(md*)", "done(5[1,3-4])", "exit(scan[2],7)", "numdone(5,==3)", "numended(scan,*)",
        "numrun(3,1)", "numhold(4,>0)"}},
      {"dependency", {"done(3)", "started(md*)", "1 && ended(4)", "2 || 3", "numpend(4,*)"}},
      {"hopeless",
       {"done(2)", "exit(prep)", "exit(2,!=3)", "!ended(1)", "done(scan)", "numexit(5,>1)", "numdone(5,*)"}},
  };
  for (const auto& [fate, list] : expressions) {
    for (const auto& expression : list) EXPECT_EQ(fate_under(lab, expression), fate) << expression;
  }
}

TEST(BsubDependencies, ACountIsMetWhileTheArrayStillRuns) {
  const QueueLab lab;
  bsub(lab, {"-J", "scan[1-3]", "-H", "true"});
  const auto counting = bsub(lab, {"-w", "numdone(scan,>=2)", "true"});
  const auto paired = bsub(lab, {"-J", "next[1-3]", "-w", "done(scan[*])", "true"});
  lab.gpuq({"release", "1_3"});
  EXPECT_EQ(lab.wait(paired + "_3"), 0);
  EXPECT_THAT(lab.field(counting, "reason/explanation"),
              HasSubstr("at least 2 of the tasks of job 1 to succeed"));
  lab.gpuq({"release", "1_1"});
  EXPECT_EQ(lab.wait(counting), 0);
  EXPECT_EQ(lab.state(paired + "_2"), "waiting");
}

TEST(BsubDependencies, WithTiAnOrphanIsKilled) {
  const QueueLab lab;
  bsub(lab, {"-H", "false"});
  const auto orphan = bsub(lab, {"-w", "1", "-ti", "true"});
  lab.gpuq({"release", "1"});
  lab.wait(orphan);
  EXPECT_EQ(lab.state(orphan), "cancelled");
}

TEST(BsubDependencies, AnExpressionThatWouldBlowUpIsRefused) {
  std::string expression = "(1 && 1)";
  for (int term = 0; term < 60; ++term) expression += " || (1 && 1)";
  EXPECT_THAT([&] { bsub(Lab(), {"-w", expression, "true"}); }, fails_with("limit of 10000 conditions"));
}

}  // namespace
}  // namespace gpuq::test
