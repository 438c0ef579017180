// The daemon on a probed machine, with a fake driver.

#include "support/expect.h"
#include "support/fake_gpus.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

TEST(Cards, AJobIsGivenCudasNumberForItsCard) {
  QueueLab lab;
  const FakeGpus gpus(lab);
  const auto job = lab.submit({"-g1"}, "echo $CUDA_DEVICE_ORDER $CUDA_VISIBLE_DEVICES $GPUQ_GPU_UUIDS");
  lab.wait(job);
  const int card = std::stoi(lab.field(job, "gpus/0"));
  EXPECT_EQ(lab.output(job), fmt::format("PCI_BUS_ID {} {}\n", gpus.cuda_index(card), gpus.uuid(card)));
}

TEST(Cards, OneThatAStrangerHasJustTakenIsSkippedAndNamed) {
  QueueLab lab;
  FakeGpus gpus(lab, 2);
  const Bystander stranger;
  EXPECT_EQ(lab.json({"gpus"}, "/gpus/0/state"), "free");
  gpus.add_process(0, stranger.id.pid);
  const auto job = lab.submit({"-g1"}, "true");
  EXPECT_EQ(lab.wait(job), 0);
  EXPECT_EQ(lab.field(job, "gpus"), "[1]");
  const auto named = HasSubstr(fmt::format("GPU 0 is in use by pid {} (sleep)", stranger.id.pid));
  EXPECT_THAT(lab.output(job), named);
  EXPECT_THAT(lab.gpuq({"gpus"}).out, named);
}

TEST(Cards, AJobStartsByItselfOnceTheStrangerHasLeft) {
  QueueLab lab;
  FakeGpus gpus(lab, 1);
  gpus.add_process(0, 4242);
  const auto job = lab.submit({"-g1"}, "touch ran");
  EXPECT_TRUE(eventually([&] { return lab.gpuq({"why", job}).out.find("pid 4242") != std::string::npos; }));
  gpus.clear();
  EXPECT_TRUE(eventually([&] { return std::filesystem::exists(lab.folder / "ran"); }));
}

TEST(Cards, ADisplayIsNoObstacle) {
  QueueLab lab;
  FakeGpus gpus(lab, 1);
  gpus.add("graphics 0 4242 1000000");
  EXPECT_EQ(lab.wait(lab.submit({"-g1"}, "true")), 0);
}

TEST(Cards, AJobsOwnProcessIsNotHeldAgainstItsCard) {
  QueueLab lab;
  FakeGpus gpus(lab, 1);
  const auto job = lab.start({"-g1"});
  gpus.add_process(0, lab.leader(job).pid);
  EXPECT_EQ(lab.json({"gpus"}, "/gpus/0/state"), "allocated");
  EXPECT_EQ(lab.json({"gpus"}, "/gpus/0/obstacle"), "null");
}

TEST(Cards, WithOneLostTheOthersGoByUuid) {
  QueueLab lab;
  FakeGpus gpus(lab, 2);
  lab.gpuq({"daemon", "start"});
  gpus.lose(0);
  const auto job = lab.submit({"-g1"}, "echo sees $CUDA_VISIBLE_DEVICES");
  lab.wait(job);
  EXPECT_THAT(lab.output(job), AllOf(HasSubstr("sees " + gpus.uuid(1)), HasSubstr("GPU 0 is lost")));
}

TEST(Cards, AHungDriverStopsOnlyTheJobsThatNeedIt) {
  QueueLab lab;
  FakeGpus gpus(lab, 2);
  lab.gpuq({"daemon", "start"});
  gpus.hang();
  const auto needs_card = lab.submit({"-g1"}, "true");
  EXPECT_EQ(lab.wait(lab.submit({}, "true")), 0);
  EXPECT_THAT(lab.gpuq({"why", needs_card}).out, HasSubstr("driver has not answered"));
  gpus.clear();
  EXPECT_EQ(lab.wait(needs_card), 0);
}

TEST(Cards, JobsWaitOutADriverUpgrade) {
  QueueLab lab;
  FakeGpus gpus(lab, 2);
  lab.gpuq({"daemon", "start"});
  gpus.break_driver();
  const auto job = lab.submit({"-g1"}, "true");
  EXPECT_THAT(lab.gpuq({"why", job}).out, HasSubstr("cannot be checked"));

  lab.gpuq({"daemon", "stop"});
  EXPECT_EQ(lab.state(job), "waiting");
  EXPECT_THAT(lab.gpuq({"submit", "-g1", "true"}).err, HasSubstr("this machine has none"));
  gpus.clear();
  EXPECT_EQ(lab.wait(job), 0);
}

class TwoQueues : public testing::Test {
 protected:
  TwoQueues() {
    gpus.attach(theirs);
    for (const auto* lab : {&ours, &theirs})
      lab->configure(fmt::format("lease_folder = '{}'", leases.path().native()));
  }

  void expect_held_elsewhere(const std::string& job) const {
    EXPECT_TRUE(eventually([&] {
      return theirs.field(job, "reason/explanation").find("another gpuq queue") != std::string::npos;
    }));
  }

  TempFolder leases;
  QueueLab ours;
  QueueLab theirs;
  FakeGpus gpus{ours, 1};
};

TEST_F(TwoQueues, NeverShareACard) {
  const auto first = ours.start({"-g1"});
  const auto second = theirs.submit({"-g1"}, "true");
  expect_held_elsewhere(second);
  ours.let_go(first);
  EXPECT_EQ(theirs.wait(second), 0);
}

TEST_F(TwoQueues, AJobKeepsItsLeaseWithoutItsDaemonAndSupervisor) {
  const auto first = ours.start({"-g1"});
  kill_now(ours.daemon());
  kill_now(ours.supervisor(first));
  const auto second = theirs.submit({"-g1"}, "true");
  expect_held_elsewhere(second);
  ours.let_go(first);
  EXPECT_EQ(theirs.wait(second), 0);
}

TEST_F(TwoQueues, ASuccessorDoesNotKeepItsPredecessorsLease) {
  const auto first = ours.start({"-g1"}, "", "gpuq submit sleep 600");
  kill_now(ours.daemon());  // The next one is started from within the job.
  ours.let_go(first);
  EXPECT_EQ(theirs.wait(theirs.submit({"-g1"}, "true")), 0);
  EXPECT_TRUE(eventually([&] { return ours.state("2") == "running"; }));
}

}  // namespace
}  // namespace gpuq::test
