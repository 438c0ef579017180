// Who gets which cards and cores, on the `demo` machine.

#include <set>

#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

TEST(Placement, TwoHundredJobsFromEightClientsRunOnceAndNeverShareACard) {
  const QueueLab lab;
  // mkdir is atomic, so it fails exactly when another job has the card.
  lab.folder.write("job.sh", R"(#!/bin/bash
    for card in ${CUDA_VISIBLE_DEVICES//,/ }; do mkdir "card-$card" || echo "$GPUQ_JOB_ID on $card" >>clashes; done
    echo "$GPUQ_JOB_ID" >>ran
    sleep 0.02
    for card in ${CUDA_VISIBLE_DEVICES//,/ }; do rmdir "card-$card"; done
  )");
  const auto clients = lab.shell(R"(
    for client in {1..8}; do
      for n in {1..25}; do gpuq submit --gpus $((n % 5 ? 1 : 2)) -o /dev/null job.sh; done &
    done >acknowledged
    wait
    gpuq wait $(cat acknowledged))");
  ASSERT_EQ(clients.status, 0) << clients.err;
  EXPECT_EQ(clients.err, "");
  EXPECT_EQ(lab.read("clashes"), "");
  const auto all = lab.shell("seq 200").out;
  EXPECT_EQ(lab.shell("sort -n acknowledged").out, all);
  EXPECT_EQ(lab.shell("sort -n ran").out, all);
}

TEST(Placement, ACardIsTakenEvenWhileItsJobLeavesItIdle) {
  QueueLab lab;
  lab.environment["GPUQ_MACHINE"] =
      lab.folder.write("two.toml", "cores_per_socket = 8\nmemory = '64G'\n[[gpus]]\ncount = 2\n");
  const auto first = lab.start({"-g1"});
  const auto second = lab.start({"-g1"});
  const auto third = lab.submit_gated({"-g1"});
  EXPECT_EQ((std::set{lab.field(first, "gpus"), lab.field(second, "gpus")}),
            (std::set<std::string>{"[0]", "[1]"}));
  EXPECT_EQ(lab.state(third), "waiting");
  EXPECT_EQ(lab.field(third, "reason/blockers"), "[1,2]");

  lab.let_go(second);
  lab.await_gate(third);
  EXPECT_EQ(lab.field(third, "gpus"), lab.field(second, "gpus"));
}

TEST(Placement, TwoSmallJobsLeaveAWholePair) {
  const QueueLab lab;
  lab.start({"-g1"});
  lab.start({"-g1"});
  EXPECT_EQ(lab.field(lab.start({"-g2"}), "link"), "P2P");
}

void leave_only_cards_one_and_two(const QueueLab& lab) {
  Words jobs(4);
  for (auto& job : jobs) job = lab.start({"-g1"});
  for (const auto& job : jobs) {
    if (const auto cards = lab.field(job, "gpus"); cards != "[1]" && cards != "[2]") continue;
    lab.let_go(job);
    lab.wait(job);
  }
}

TEST(Placement, APairWaitsForLinkedCardsUnlessToldNotTo) {
  const QueueLab lab;
  leave_only_cards_one_and_two(lab);
  const auto choosy = lab.submit_gated({"-g2"});
  EXPECT_EQ(lab.field(choosy, "reason/kind"), "links");
  EXPECT_THAT(lab.gpuq({"why", choosy}).out,
              AllOf(HasSubstr("GPUs 1 and 2 are free"), HasSubstr("--links=any")));

  const auto easy = lab.submit({"-g2", "--links=any"}, "echo cards $CUDA_VISIBLE_DEVICES");
  EXPECT_EQ(lab.wait(easy), 0);
  EXPECT_THAT(lab.output(easy), AllOf(HasSubstr("cards 1,2\n"), HasSubstr("lack P2P")));
  EXPECT_EQ(lab.state(choosy), "waiting");
}

TEST(Placement, APairSettlesForWeakerLinksWhenItsPatienceRunsOut) {
  const QueueLab lab;
  lab.configure("links_wait = '1s'");
  leave_only_cards_one_and_two(lab);
  const auto job = lab.submit({"-g2"}, "true");
  EXPECT_EQ(lab.wait(job), 0);
  EXPECT_GE(std::stod(lab.field(job, "wait_seconds")), 1);
  EXPECT_THAT(lab.gpuq({"why", job}).out, HasSubstr("links_wait"));
}

TEST(Placement, LookingForCudaInAJobsEnvironmentFindsOnlyItsCards) {
  const QueueLab lab;
  const auto job = lab.submit({"-g2"}, "env | grep CUDA | sort");
  lab.wait(job);
  EXPECT_EQ(lab.output(job), "CUDA_DEVICE_ORDER=PCI_BUS_ID\nCUDA_VISIBLE_DEVICES=0,1\n");
}

TEST(Placement, AJobWithoutCardsSeesNone) {
  QueueLab lab;
  lab.environment["CUDA_VISIBLE_DEVICES"] = "0,1";
  const auto job = lab.submit({}, R"(echo "[${CUDA_VISIBLE_DEVICES-unset}]")");
  lab.wait(job);
  EXPECT_EQ(lab.output(job), "[]\n");
}

}  // namespace
}  // namespace gpuq::test
