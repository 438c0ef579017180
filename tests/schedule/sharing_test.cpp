// Jobs that ask for a fraction of a card.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <vector>

#include "schedule/model.h"

namespace gpuq::test {
namespace {

Request one_in_every(int sharers) {
  return {.gpus = 1, .card_parts = parts_of_a_card / sharers};
}

Machine cards_alike(int cards) {
  return two_sockets(16, cards, [](int, int) { return p2p_link; });
}

int card_of(const ModelQueue& queue, JobId job) {
  return queue.given(job).gpus.at(0);
}

TEST(Sharers, SixThirdsFillTwoCardsAndASeventhWaits) {
  ModelQueue queue(cards_alike(2));
  for (const int card : {0, 0, 0, 1, 1, 1}) EXPECT_EQ(card_of(queue, queue.submit(one_in_every(3))), card);
  const auto seventh = queue.submit(one_in_every(3));
  EXPECT_EQ(
      queue.why(seventh).explanation,
      "It needs 1/3 of a GPU, and no card has that much left. GPU 0 is shared by jobs 1, 2 and 3. GPU 1 "
      "is shared by jobs 4, 5 and 6.");
  queue.end(JobId{5});
  EXPECT_EQ(card_of(queue, seventh), 1);
}

TEST(Sharers, TakeTheFullestCardWithRoomAndSpareALinkedPair) {
  ModelQueue queue(two_pairs());
  EXPECT_EQ(card_of(queue, queue.submit(one_in_every(2))), 0);
  EXPECT_EQ(card_of(queue, queue.submit({.gpus = 1, .card_parts = parts_of_a_card / 4 * 3})), 1);
  EXPECT_EQ(card_of(queue, queue.submit(one_in_every(4))), 1);
  EXPECT_EQ(queue.given(queue.submit({.gpus = 2})).link, "P2P");
}

TEST(Sharers, NeverMixWithAJobThatHasWholeCards) {
  ModelQueue queue(cards_alike(1));
  const auto sharer = queue.submit(one_in_every(8));
  const auto whole = queue.submit({.gpus = 1});
  EXPECT_EQ(queue.why(whole).explanation,
            "It needs 1 GPU, and none is free. GPU 0 is shared by job 1, with 7/8 left.");
  queue.end(sharer);
  EXPECT_TRUE(queue.runs(whole));
  EXPECT_FALSE(queue.runs(queue.submit(one_in_every(8))));
}

TEST(Sharers, WithoutLimitsJoinNoCardThatAWaitingJobCouldHaveNext) {
  ModelQueue queue(cards_alike(2));
  queue.submit({.gpus = 1, .card_parts = parts_of_a_card / 3 * 2});
  const auto brief = queue.submit(one_in_every(2));
  const auto whole = queue.submit({.gpus = 1});
  const auto later = queue.submit(one_in_every(4));
  EXPECT_THAT(queue.why(later).explanation,
              testing::HasSubstr("starting it might delay a job that is ahead"));
  queue.end(brief);
  EXPECT_EQ(card_of(queue, whole), 1);
  EXPECT_EQ(card_of(queue, later), 0);
}

TEST(Sharers, WithLimitsLeaveOnlyTheCardThatEmptiesFirst) {
  using std::chrono::hours;
  ModelQueue queue(cards_alike(2));
  queue.submit({.gpus = 1, .card_parts = parts_of_a_card / 3 * 2}, hours(9));
  queue.submit(one_in_every(2), hours(2));
  const auto whole = queue.submit({.gpus = 1});
  EXPECT_EQ(card_of(queue, queue.submit(one_in_every(3), hours(50))), 0);
  const auto too_long = queue.submit(one_in_every(4), hours(3));
  EXPECT_THAT(queue.why(too_long).explanation, testing::HasSubstr("With a time limit below 2h"));
  EXPECT_EQ(card_of(queue, queue.submit(one_in_every(4), hours(1))), 1);
  EXPECT_EQ(queue.why(whole).expected_start, queue.now + hours(2));
}

TEST(Sharers, KeepForALargerFractionOnlyWhatNoEndWillBring) {
  using std::chrono::hours;
  ModelQueue queue(cards_alike(1));
  queue.submit(one_in_every(4), hours(9));
  queue.submit({.gpus = 1, .card_parts = parts_of_a_card / 8 * 3}, hours(2));
  const auto half = queue.submit(one_in_every(2));
  EXPECT_TRUE(queue.runs(queue.submit(one_in_every(4))));
  EXPECT_FALSE(queue.runs(queue.submit(one_in_every(8))));
  EXPECT_EQ(queue.why(half).expected_start, queue.now + hours(2));
}

TEST(Sharers, HaveTheirFractionOfTheCardsCoresAndDefaultMemory) {
  ModelQueue queue(two_pairs());
  const auto first = queue.given(queue.submit(one_in_every(2)));
  const auto second = queue.given(queue.submit(one_in_every(2)));
  EXPECT_EQ(first.cpus, (std::vector{0, 1}));
  EXPECT_EQ(first.allowed_cpus, (std::vector{0, 1, 2, 3}));
  EXPECT_EQ(second.allowed_cpus, (std::vector{4, 5, 6, 7}));
  EXPECT_EQ(first.memory, 3 * gibibyte);
}

TEST(Sharers, MustFindTheirGpuMemoryInTheirFraction) {
  auto machine = cards_alike(2);
  machine.gpus[1].memory = 16 * gibibyte;
  ModelQueue queue(machine);
  auto request = one_in_every(4);
  request.gpu_memory = 4 * gibibyte;
  EXPECT_EQ(card_of(queue, queue.submit(request)), 1);
  request.gpu_memory = 5 * gibibyte;
  const auto misfit = queue.scheduler.misfit(request).value();
  EXPECT_THAT(misfit.cause,
              testing::StartsWith("the job asks for 1/4 of a GPU with at least 5G in that share"));
  EXPECT_EQ(misfit.fits, "4G");
}

TEST(Sharers, AvoidCardsThatCannotBeSharedOrAreDrained) {
  ModelQueue queue(cards_alike(3));
  queue.unshareable[0] = "is in exclusive-process mode";
  const auto first = queue.submit(one_in_every(3));
  EXPECT_EQ(card_of(queue, first), 1);
  queue.unavailable[1] = "is drained";
  EXPECT_EQ(card_of(queue, queue.submit(one_in_every(3))), 2);

  queue.unshareable[1] = queue.unshareable[2] = queue.unshareable[0];
  EXPECT_EQ(queue.why(queue.submit(one_in_every(3))).summary, "compute mode");
  EXPECT_EQ(card_of(queue, queue.submit({.gpus = 1})), 0);
}

TEST(Sharers, FindCoresThatJobsWithoutGpusHaveLeftForTheRestOfTheirCard) {
  ModelQueue queue(two_sockets(8, 1, [](int, int) { return p2p_link; }));
  queue.submit(one_in_every(2));
  for (int jobs = 0; jobs < 8; ++jobs) queue.submit({});
  EXPECT_EQ(queue.running.size(), 6);
  EXPECT_TRUE(queue.runs(queue.submit(one_in_every(2))));
}

}  // namespace
}  // namespace gpuq::test
