#include "step/claim.h"
#include "step/cores.h"
#include "support/expect.h"
#include "support/files.h"

namespace gpuq::test {
namespace {

TEST(Cores, ThreadsOfOneCoreStayTogether) {
  const TempFolder sysfs;
  for (const int cpu : {0, 1, 2, 3})
    sysfs.write(fmt::format("cpu{}/topology/thread_siblings_list", cpu), cpu % 2 == 0 ? "0,2\n" : "1,3\n");
  sysfs.write("cpu9/topology/thread_siblings_list", "\n");
  const auto cpus = step::core_by_core({0, 1, 2, 3, 8, 9}, sysfs.path());
  EXPECT_THAT(cpus, ElementsAre(0, 2, 1, 3, 8, 9));
  EXPECT_THAT(step::one_per_core(cpus, sysfs.path()), ElementsAre(0, 1, 8, 9));
}

TEST(Claims, AreAllOrNothingAndKeepPairsOfCardsTogether) {
  const TempFolder folder;
  const step::Site site{.attempt = Attempt(folder.path()),
                        .pool = {.cards = {{4}, {5}, {6}, {7}}, .cpus = {0, 1}}};
  step::Claim single(site);
  step::Claim pair(site);
  step::Claim late(site);
  ASSERT_TRUE(single.try_take({.cards = 1, .cpus = 2}));
  EXPECT_FALSE(late.try_take({.cards = 3, .cpus = 1}));
  ASSERT_TRUE(pair.try_take({.cards = 2}));
  EXPECT_EQ(card_numbers(pair.held().cards), "6,7");
  single.release();
  ASSERT_TRUE(late.try_take({.cards = 2, .cpus = 1}));
  EXPECT_EQ(card_numbers(late.held().cards), "4,5");
}

}  // namespace
}  // namespace gpuq::test
