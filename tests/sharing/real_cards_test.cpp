// Sharing on a probed machine, with a fake driver: leases, strangers and compute modes.

#include <string>

#include "supervisor/lease.h"
#include "support/expect.h"
#include "support/fake_gpus.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

TEST(SharedLeases, AdmitOnlyTheSameQueuesSharersUntilTheLastHasEnded) {
  const TempFolder leases;
  const TempFolder other_state;
  const Gpu gpu{.uuid = "GPU-1"};
  const auto ours = queue_mark(leases.path());
  const auto theirs = queue_mark(other_state.path());
  const auto first = try_shared_lease(gpu, leases.path(), ours);
  const auto second = try_shared_lease(gpu, leases.path(), ours);
  ASSERT_TRUE(first && second);
  end_lease(first);
  EXPECT_EQ(lessee_of(gpu, leases.path()), Lessee::Queue);
  EXPECT_FALSE(try_lease(gpu, leases.path()));
  EXPECT_FALSE(try_shared_lease(gpu, leases.path(), theirs));
  end_lease(second);

  auto taken = try_shared_lease(gpu, leases.path(), theirs);
  EXPECT_TRUE(taken && !try_shared_lease(gpu, leases.path(), ours));
  taken.close();
  taken = try_lease(gpu, leases.path());
  EXPECT_TRUE(taken && !try_shared_lease(gpu, leases.path(), ours));
}

class OneRealCard : public testing::Test {
 protected:
  void SetUp() override {
    gpus.attach(theirs);
    for (const auto* lab : {&ours, &theirs})
      lab->configure(fmt::format("lease_folder = '{}'", leases.path().native()));
    if (ours.json({"topo"}, "/sockets/0/cores") == "1") GTEST_SKIP() << "two sharers need two cores";
  }

  static bool comes_to_wait_for(const QueueLab& lab, const std::string& job, const std::string& cause) {
    return eventually([&] { return lab.gpuq({"why", job}).out.find(cause) != std::string::npos; });
  }

  TempFolder leases;
  QueueLab ours;
  QueueLab theirs;
  FakeGpus gpus{ours, 1};
};

TEST_F(OneRealCard, StaysLeasedUntilItsLastSharerHasEndedWhateverElseDies) {
  const auto first = ours.start({"-g1/3"});
  kill_now(ours.daemon());
  const auto second = ours.start({"-g1/3"});
  ours.let_go(first);
  EXPECT_EQ(ours.wait(first), 0);
  kill_now(ours.daemon());
  kill_now(ours.supervisor(second));

  const auto outsider = theirs.submit({"-g1/3"}, "true");
  EXPECT_TRUE(comes_to_wait_for(theirs, outsider, "another gpuq queue"));
  ours.let_go(second);
  EXPECT_EQ(theirs.wait(outsider), 0);
}

TEST_F(OneRealCard, IsJoinedDespiteASharersProcessButNotAStrangers) {
  const auto first = ours.start({"-g1/3"});
  gpus.add_process(0, ours.leader(first).pid);
  EXPECT_EQ(ours.wait(ours.submit({"-g1/3"}, "true")), 0);

  const Bystander stranger;
  gpus.add_process(0, stranger.id.pid);
  const auto third = ours.submit({"-g1/3"}, "true");
  EXPECT_TRUE(comes_to_wait_for(ours, third, fmt::format("pid {} (sleep), outside", stranger.id.pid)));
  gpus.clear();
  EXPECT_EQ(ours.wait(third), 0);
}

TEST_F(OneRealCard, IsNotSharedInExclusiveProcessMode) {
  const auto held = ours.submit({"-g1/2", "--hold"}, "touch ran");
  gpus.add("mode 0 3");
  EXPECT_EQ(ours.wait(ours.submit({"-g1"}, "true")), 0);
  const auto refused = ours.gpuq({"submit", "-g1/2", "true"});
  EXPECT_NE(refused.status, 0);
  EXPECT_THAT(refused.err, testing::AllOf(HasSubstr("exclusive-process mode"), HasSubstr("--gpus=1")));

  ours.gpuq({"release", held});
  EXPECT_TRUE(comes_to_wait_for(ours, held, "exclusive-process mode"));
  gpus.clear();
  EXPECT_TRUE(eventually([&] { return std::filesystem::exists(ours.folder / "ran"); }));
}

}  // namespace
}  // namespace gpuq::test
