#include "support/expect.h"
#include "support/lab.h"

namespace gpuq::test {
namespace {

TEST(Help, AnUnknownCommandIsRefused) {
  const auto run = Lab().gpuq({"frobnicate"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("'frobnicate' is not a command"));
}

}  // namespace
}  // namespace gpuq::test
