#include "schedule/model.h"
#include "support/expect.h"
#include "syntax/amounts.h"

namespace gpuq::test {
namespace {

// Four boards of two cards, two boards to a socket.
Machine k80_boards() {
  return two_sockets(16, 8, [](int a, int b) {
    if (a / 2 == b / 2) return switch_link;
    return a / 4 == b / 4 ? p2p_link : far_link;
  });
}

// Two fully linked fours, joined card to card. Some neighbours have two links.
Machine cube_mesh() {
  return two_sockets(16, 8, [](int a, int b) {
    if (a / 4 != b / 4 && b != a + 4) return far_link;
    Link link = a / 4 != b / 4 ? far_link : socket_link;
    if (a / 2 == b / 2) link.path = PciPath::Switch;
    link.p2p = true;
    link.nvlinks = a / 4 == b / 4 && a % 4 + b % 4 == 3 ? 2 : 1;
    return link;
  });
}

std::string cards_for(ModelQueue& queue, int gpus) {
  return format_ranges(queue.given(queue.submit({.gpus = gpus})).gpus);
}

std::string cpus_for(ModelQueue& queue, const Request& request) {
  return format_ranges(queue.given(queue.submit(request)).cpus);
}

TEST(CardChoice, TwoSmallJobsLeaveAWholePair) {
  ModelQueue queue(two_pairs());
  EXPECT_EQ(cards_for(queue, 1), "0");
  EXPECT_EQ(cards_for(queue, 1), "1");
  EXPECT_EQ(cards_for(queue, 2), "2-3");
}

TEST(CardChoice, ASmallJobTakesTheOddCard) {
  ModelQueue queue(two_pairs());
  queue.leave_free({0, 1, 3});
  EXPECT_EQ(cards_for(queue, 1), "3");
}

TEST(CardChoice, BoardsAndSocketsAreBothKeptWhole) {
  ModelQueue queue(k80_boards());
  queue.leave_free({0, 1, 2, 3, 4, 5, 7});
  EXPECT_EQ(cards_for(queue, 2), "4-5");
  EXPECT_EQ(cards_for(queue, 1), "7");
  EXPECT_EQ(cards_for(queue, 4), "0-3");
}

TEST(CardChoice, ACubeMeshGivesDoubleLinksAndKeepsAFour) {
  ModelQueue queue(cube_mesh());
  EXPECT_EQ(cards_for(queue, 2), "0,3");
  EXPECT_EQ(cards_for(queue, 2), "1-2");
  const auto four = queue.submit({.gpus = 4});
  EXPECT_EQ(queue.given(four).link, "NVLink");
  EXPECT_THAT(queue.notices(four), IsEmpty());
}

TEST(CardChoice, AJobDoesNotWaitForABetterLinkWithinAClass) {
  ModelQueue queue(cube_mesh());
  queue.leave_free({1, 5});
  EXPECT_EQ(cards_for(queue, 2), "1,5");
}

TEST(CardChoice, AJobIsToldWhenTheMachineHasNothingBetter) {
  ModelQueue queue(two_pairs());
  EXPECT_THAT(queue.notices(queue.submit({.gpus = 3})),
              ElementsAre(HasSubstr("lack P2P: this machine has no 3 GPUs that are linked better")));
}

TEST(CardChoice, TheBarIsSetByCardsOfTheRightType) {
  auto machine = two_pairs();
  machine.gpus[1].model = machine.gpus[2].model = "Tesla T4";
  ModelQueue queue(machine);
  EXPECT_THAT(queue.given(queue.submit({.gpus = 2, .gpu_type = "t4"})).gpus, ElementsAre(1, 2));
}

TEST(CardChoice, FreeNearCoresBreakATie) {
  ModelQueue queue(two_pairs());
  queue.running[JobId{90}] = {.allocation = Allocation{.cpus = parse_ranges("0-15")}};
  EXPECT_EQ(cards_for(queue, 2), "2-3");
}

TEST(CardChoice, SixtyFourCardsArePlacedHoweverTheyAreWired) {
  ModelQueue switched(two_sockets(64, 64, [](int, int) { return Link{.nvlinks = 18, .p2p = true}; }));
  EXPECT_EQ(cards_for(switched, 32), "0-31");
  // Every card is linked to all but its partner, which makes 2^32 largest groups.
  ModelQueue tangled(two_sockets(64, 64, [](int a, int b) { return a / 2 == b / 2 ? far_link : p2p_link; }));
  EXPECT_EQ(tangled.given(tangled.submit({.gpus = 32})).link, "P2P");
}

TEST(CoreChoice, ADefaultJobReservesACoreACardAndMayUseItsShare) {
  ModelQueue queue(two_pairs());
  const auto one = queue.given(queue.submit({.gpus = 1}));
  EXPECT_EQ(format_ranges(one.cpus), "0-1");
  EXPECT_EQ(format_ranges(one.allowed_cpus), "0-7");
  const auto two = queue.given(queue.submit({.gpus = 2}));
  EXPECT_EQ(format_ranges(two.cpus), "16-17,24-25");
  EXPECT_EQ(format_ranges(two.allowed_cpus), "16-31");
}

TEST(CoreChoice, NamedCpusAreRoundedUpToCoresAndAreAllThatIsAllowed) {
  ModelQueue queue(two_pairs());
  const auto given = queue.given(queue.submit({.gpus = 1, .cpus = 3}));
  EXPECT_EQ(format_ranges(given.cpus), "0-3");
  EXPECT_EQ(given.allowed_cpus, given.cpus);
}

TEST(CoreChoice, ACardUsesItsOwnShareEvenWhenAnotherDaemonHasItsNeighbour) {
  ModelQueue queue(two_pairs());
  queue.unavailable[0] = "is leased";
  EXPECT_EQ(cpus_for(queue, {.gpus = 1, .cpus = 4}), "8-11");
}

TEST(CoreChoice, NearCoresComeBeforeDistantOnesWhichAreNoticed) {
  ModelQueue queue(two_pairs());
  const auto near = queue.submit({.gpus = 1, .cpus = 12});
  EXPECT_EQ(format_ranges(queue.given(near).cpus), "0-7,12-15");
  EXPECT_THAT(queue.notices(near), IsEmpty());
  const auto spilled = queue.submit({.gpus = 1, .cpus = 6});
  EXPECT_THAT(queue.notices(spilled), ElementsAre(HasSubstr("CPUs 30-31 are not next to GPU 1")));
}

TEST(CoreChoice, ASpareCoreThatAnotherJobReservedIsNotAllowed) {
  ModelQueue queue(two_pairs());
  queue.submit({.gpus = 1, .cpus = 12});
  EXPECT_EQ(format_ranges(queue.given(queue.submit({.gpus = 1})).allowed_cpus), "8-11");
}

TEST(CoreChoice, CpuJobsAvoidRunningJobsAndLeaveFreeCardsACore) {
  ModelQueue queue(two_pairs());
  queue.policy.reserve.cores = 0;
  queue.submit({.gpus = 1});
  EXPECT_EQ(cpus_for(queue, {.cpus = 18}), "10-15,18-23,26-31");
  EXPECT_EQ(cpus_for(queue, {}), "6-7");
}

TEST(CoreChoice, FewerCoresThanCards) {
  ModelQueue queue(two_pairs(2));
  const auto all = queue.submit({.gpus = 4});
  EXPECT_EQ(format_ranges(queue.given(all).cpus), "0-3");
  queue.end(all);
  EXPECT_EQ(format_ranges(queue.given(queue.submit({.gpus = 1})).allowed_cpus), "0-1");
  EXPECT_EQ(format_ranges(queue.given(queue.submit({.gpus = 1})).allowed_cpus), "2-3");
  EXPECT_THAT(queue.why(queue.submit({.gpus = 1})).explanation, HasSubstr("1 core, and none is free"));
}

TEST(CoreChoice, CardsInUnknownPlacesShareAllCores) {
  auto machine = two_pairs();
  for (auto& gpu : machine.gpus) gpu.near_cpus.clear();
  ModelQueue queue(machine);
  EXPECT_EQ(format_ranges(queue.given(queue.submit({.gpus = 1})).allowed_cpus), "0-7");
  EXPECT_THAT(queue.notices(queue.submit({.gpus = 1, .cpus = 24})), IsEmpty());
}

TEST(DefaultMemory, IsTheCardsSizeAndAFifthUpToHalfOfRam) {
  auto machine = two_pairs();
  machine.gpus[1].memory = 80 * gibibyte;
  ModelQueue queue(machine);
  EXPECT_EQ(queue.given(queue.submit({.gpus = 1})).memory, 6 * gibibyte);
  EXPECT_EQ(queue.given(queue.submit({.gpus = 1})).memory, 16 * gibibyte);
  EXPECT_EQ(queue.given(queue.submit({.gpus = 1, .memory = gibibyte})).memory, gibibyte);
  EXPECT_EQ(queue.given(queue.submit({})).memory, 0);
}

}  // namespace
}  // namespace gpuq::test
