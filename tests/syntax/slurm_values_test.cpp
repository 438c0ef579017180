#include "syntax/slurm_values.h"

#include "support/expect.h"

namespace gpuq::test {
namespace {

TEST(SlurmValues, TimesAreRoundedUpToMinutes) {
  const std::vector<std::pair<const char*, int>> minutes{
      {"5", 5},      {"2:00", 2},    {"90:01", 91},        {"1:00:00", 60}, {"2-", 2880},    {"1-2", 1560},
      {"0-1:5", 65}, {"0-0:0:1", 1}, {"05-00:0:00", 7200}, {"-1", 0},       {"UNLIMITED", 0}};
  for (const auto& [text, count] : minutes) EXPECT_EQ(read_slurm_time(text), Seconds(count * 60)) << text;
  for (const char* text : {"", "1h", "1.5", "1:2:3:4", "1::2", "-5", "99999999999999999-0"}) {
    EXPECT_EQ(read_slurm_time(text), std::nullopt) << text;
  }
}

TEST(SlurmValues, SizesAreWholeMegabytes) {
  EXPECT_EQ(read_slurm_size("500"), 500 * mebibyte);
  EXPECT_EQ(read_slurm_size("1gb"), gibibyte);
  EXPECT_EQ(read_slurm_size("1025K"), 2 * mebibyte);
  for (const char* text : {"", "G", "1.5G", "1GiB", "10B", "-1", "9999999999T"}) {
    EXPECT_EQ(read_slurm_size(text), std::nullopt) << text;
  }
}

TEST(SlurmValues, GresNamesACountATypeOrBoth) {
  EXPECT_EQ(read_slurm_gres("gpu"), SlurmGpus{1});
  EXPECT_EQ(read_slurm_gres("gpu:0"), SlurmGpus{0});
  EXPECT_EQ(read_slurm_gres("none"), SlurmGpus{0});
  EXPECT_EQ(read_slurm_gres("gpu:2080ti"), (SlurmGpus{1, "2080ti"}));
  EXPECT_EQ(read_slurm_gres("gres/gpu:A100:4"), (SlurmGpus{4, "A100"}));
  for (const char* text : {"", "gpu:", "gpu:-1", "gpu::2", "gpu:a:b", "mic:1", "gpu:a:1,gpu:b:1"}) {
    EXPECT_EQ(read_slurm_gres(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace gpuq::test
