// The policy at work in the built program, on the `demo` machine.

#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

TEST(Scheduling, FourGpuJobsStartAtOnceAfterFortyCpuJobs) {
  const QueueLab lab;
  const auto flood = lab.shell("for n in {1..40}; do gpuq submit --cpus 1 -- sleep infinity || exit; done");
  ASSERT_EQ(flood.status, 0) << flood.err;
  for (int card = 0; card < 4; ++card) EXPECT_EQ(lab.state(lab.submit_gated({"-g1"})), "running");
  EXPECT_EQ(lab.state("8"), "running");
  EXPECT_EQ(lab.state("40"), "waiting");
}

TEST(Scheduling, TheReserveIsASetting) {
  const QueueLab lab;
  lab.configure("[reserve]\ncores = 3\nmemory = 0\n");
  lab.start({"--cpus=8"});
  EXPECT_THAT(lab.field(lab.submit_gated({}), "reason/explanation"),
              HasSubstr("keeps cores back for 4 free GPUs"));
}

TEST(Scheduling, ALargeJobInAStreamOfSmallOnesStartsWhenThoseRunningEnd) {
  for (const auto& small : {Words{"-g1"}, Words{"-g1", "--time=1h"}}) {
    const QueueLab lab;
    Words running(4);
    for (auto& job : running) job = lab.start(small);
    const auto large = lab.submit_gated({"-g4"});
    for (const auto& job : running) {
      const auto later = lab.submit_gated(small);
      EXPECT_EQ(lab.state(large), "waiting");
      lab.let_go(job);
      ASSERT_EQ(lab.wait(job), 0);
      EXPECT_EQ(lab.state(later), "waiting");
    }
    lab.await_gate(large);
  }
}

TEST(Scheduling, AShortJobIsBackfilled) {
  const QueueLab lab;
  lab.start({"-g2", "--time=2h"});
  lab.submit_gated({"-g4"});
  EXPECT_EQ(lab.state(lab.submit_gated({"-g1", "--time=3h"})), "waiting");
  EXPECT_EQ(lab.state(lab.submit_gated({"-g1", "--time=1h"})), "running");
}

}  // namespace
}  // namespace gpuq::test
