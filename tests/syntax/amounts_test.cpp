#include "syntax/amounts.h"

#include "support/expect.h"

namespace gpuq::test {
namespace {

using namespace std::chrono_literals;

TEST(Amounts, SizesNeedAUnit) {
  EXPECT_EQ(parse_size("512M"), 512 * mebibyte);
  EXPECT_EQ(parse_size("1.5g"), 1536 * mebibyte);
  EXPECT_EQ(parse_size("16 GiB"), 16 * gibibyte);
  EXPECT_EQ(parse_size("2gb"), 2 * gibibyte);
  for (const char* bad : {"", "16", "G", "-1G", "1e3G", "1Gx", "nanG"}) {
    EXPECT_THAT([&] { parse_size(bad); }, fails_with("such as 512M")) << bad;
  }
  EXPECT_THAT([] { parse_size("99999999999P"); }, fails_with("too large"));
}

TEST(Amounts, APrintedSizeIsNeverLargerThanTheSize) {
  EXPECT_EQ(format_size(5 * gibibyte), "5G");
  EXPECT_EQ(format_size(1536 * mebibyte), "1.5G");
  EXPECT_EQ(format_size(2 * gibibyte - 1), "1.9G");
}

TEST(Amounts, DurationsNeedUnits) {
  EXPECT_EQ(parse_duration("90s"), 90s);
  EXPECT_EQ(parse_duration("1h30m"), 90min);
  EXPECT_EQ(parse_duration("1.5 Hours"), 90min);
  EXPECT_EQ(parse_duration("14d"), 14 * 24h);
  EXPECT_EQ(parse_duration("2:00:05"), 2h + 5s);
  EXPECT_EQ(parse_duration("0"), 0s);
  for (const char* bad : {"", "30", "2:00", "h", "1h30", "-5m", "5ms"}) {
    EXPECT_THAT([&] { parse_duration(bad); }, fails_with("such as 90s")) << bad;
  }
}

TEST(Amounts, DurationsPrintTheirTwoLargestUnits) {
  EXPECT_EQ(format_duration(1250ms), "1.2s");
  EXPECT_EQ(format_duration(99ms), "0s");
  EXPECT_EQ(format_duration(9s), "9s");
  EXPECT_EQ(format_duration(10'500ms), "10s");
  EXPECT_EQ(format_duration(59s), "59s");
  EXPECT_EQ(format_duration(1h), "1h");
  EXPECT_EQ(format_duration(1h + 5min + 9s), "1h5m");
  EXPECT_EQ(format_duration(49h), "2d1h");
}

TEST(Amounts, RangesAreSortedAndMerged) {
  EXPECT_THAT(parse_ranges("8, 0-2,1-3"), ElementsAre(0, 1, 2, 3, 8));
  EXPECT_EQ(format_ranges({0, 1, 2, 3, 8, 10, 11}), "0-3,8,10-11");
  EXPECT_THAT([] { parse_ranges("3-1"); }, fails_with("0-3,8"));
  EXPECT_THAT([] { parse_ranges("0-4000000000"); }, fails_with("up to 65535"));
}

}  // namespace
}  // namespace gpuq::test
