#include <algorithm>

#include "step/pmi_server.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

TEST(Pmi, ARankThatNeverReadsIsHungUpOn) {
  step::MpiProgress progress;
  step::PmiServer server(1, progress);
  const auto rank = server.connect(0);
  os::write_all(rank.get(), std::string(16'000, '\n'));
  os::Poller poller;
  server.watch(poller);
  poller.wait();
  const auto answers = os::read_all(rank.get());
  EXPECT_THAT(answers, testing::StartsWith("cmd=unsupported"));
  EXPECT_LT(std::ranges::count(answers, '\n'), 16'000);
}

}  // namespace
}  // namespace gpuq::test
