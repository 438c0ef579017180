#include "os/local_time.h"

#include <array>

#include "support/expect.h"

namespace gpuq::test {
namespace {

TEST(LocalTime, ADateComesBackAsItWasGivenHoweverFarOff) {
  for (const int year : {2026, 2263, 9999}) {
    std::tm noon{};
    noon.tm_year = year - 1900;
    noon.tm_mon = 6;
    noon.tm_mday = 1;
    noon.tm_hour = 12;
    const auto back = os::local_time(os::from_local_time(noon));
    EXPECT_THAT((std::array{back.tm_year + 1900, back.tm_mon, back.tm_mday, back.tm_hour}),
                ElementsAre(year, 6, 1, 12));
  }
}

}  // namespace
}  // namespace gpuq::test
