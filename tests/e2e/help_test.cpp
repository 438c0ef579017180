#include "support/expect.h"
#include "support/lab.h"

namespace gpuq::test {
namespace {

TEST(Help, AnUnknownCommandIsRefused) {
  const auto run = Lab().gpuq({"frobnicate"});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("'frobnicate' is not a command"));
}

TEST(Help, EveryCommandHasAnExampleAndAPlaceInTheManual) {
  const Lab lab;
  const auto names = lab.shell(R"(gpuq help | sed -n 's/^  \([a-z]*\) .*/\1/p')").out;
  const auto manual = os::read_file(source_path("docs/commands.md"));
  ASSERT_THAT(names, HasSubstr("\njobs\n"));
  for (const auto name : split(trim(names), '\n')) {
    const auto help = lab.gpuq({"help", std::string(name)});
    EXPECT_EQ(help.status, 0) << name;
    EXPECT_THAT(help.out, HasSubstr("\nExample:\n")) << name;
    EXPECT_THAT(manual, HasSubstr(fmt::format("`gpuq {}", name)));
  }
  EXPECT_FALSE(std::filesystem::exists(lab.home())) << "asking for help should start nothing";
}

}  // namespace
}  // namespace gpuq::test
