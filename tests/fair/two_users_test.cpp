// Fair share between two real accounts.

#include <gtest/gtest.h>

#include "support/expect.h"
#include "support/shared_lab.h"

namespace gpuq::test {
namespace {

TEST(TwoUsers, AfterOnesThreeHundredTasksTheOthersJobRunsNext) {
  if (const auto why = SharedLab::obstacle(); !why.empty()) GTEST_SKIP() << why;
  const SharedLab lab;
  const auto array =
      lab.ann.submit({"-g1", "--array=1-300"}, "until [ -e end-$GPUQ_ARRAY_TASK ]; do sleep 0.1; done");
  const auto single = lab.bob.submit_gated({"-g1"});
  EXPECT_EQ(lab.bob.shell("squeue -h -t PD -o %u").out, lab.bob.name + '\n' + lab.ann.name + '\n');
  EXPECT_EQ(lab.bob.json({"shares"}, "/users/1/user"), lab.ann.name);

  lab.ann.shell("touch end-1");
  lab.bob.await_gate(single);
  EXPECT_EQ(lab.ann.field(array + "_5", "state"), "waiting");
}

TEST(TwoUsers, OnesFloodIsRefusedAndOnlyAnAdministratorJumpsTheLineOrDrains) {
  if (const auto why = SharedLab::obstacle(); !why.empty()) GTEST_SKIP() << why;
  const SharedLab lab;
  lab.configure("users." + lab.ann.name + ".waiting_jobs = 1");
  const auto held = lab.ann.submit({"--hold"}, "true");
  EXPECT_THAT(lab.ann.gpuq({"submit", "true"}).err, HasSubstr("may have 1 job waiting"));
  for (const char* line : {"gpuq submit --nice=-1 true", "gpuq drain 0", "gpuq resume"})
    EXPECT_THAT(lab.bob.shell(line).err, HasSubstr("only an administrator")) << line;
  const auto boost = "scontrol update JobId=" + held + " Nice=-5";
  EXPECT_EQ(lab.ann.shell(boost).status, 1);
  EXPECT_EQ(lab.root.shell(boost).status, 0);
  EXPECT_EQ(lab.bob.field(held, "request/nice"), "-5");

  lab.configure("oops");
  EXPECT_THAT(lab.bob.shell("bsub -K -sp 90 true").err,
              testing::AllOf(HasSubstr("counts as 50"), HasSubstr("last good settings")));
}

}  // namespace
}  // namespace gpuq::test
