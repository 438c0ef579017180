#include "os/digest.h"

#include "support/expect.h"

namespace gpuq::test {
namespace {

TEST(Digest, GivesThePublishedValuesHoweverItsInputIsCut) {
  EXPECT_EQ(os::Digest32().add("foobar").value(), 0xbf9c'f968U);
  EXPECT_EQ(os::Digest64().add("foobar").value(), 0x8594'4171'f739'67e8U);
  EXPECT_EQ(os::Digest64().add("foo").add("").add("bar").value(), 0x8594'4171'f739'67e8U);
}

TEST(Digest, TakesBytesAsUnsigned) {
  EXPECT_EQ(os::Digest64().add("\xff").value(), 0xaf64'724c'8602'eb6eU);
}

}  // namespace
}  // namespace gpuq::test
