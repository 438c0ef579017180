#include "mps/control.h"

#include "support/expect.h"

namespace gpuq::test {
namespace {

TEST(MpsControl, OnlyALineThatIsAPidNamesAProcess) {
  EXPECT_THAT(mps::pids_in("Server 7 not found\n4242\n-1\n0\n4294967297\n 4250\r\n"),
              ElementsAre(4242, 4250));
}

}  // namespace
}  // namespace gpuq::test
