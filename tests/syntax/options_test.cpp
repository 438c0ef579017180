#include "syntax/options.h"

#include "support/expect.h"
#include "syntax/amounts.h"

namespace gpuq::test {
namespace {

struct OptionTable : testing::Test {
  Words parse(const Words& words, Operands operands = Operands::Anywhere) const {
    return parse_options(options, words, operands);
  }

  int gpus = 0;
  bool hold = false;
  Options options{
      {"gpus", 'g', "N", "", [this](const auto& value) { gpus = parse_count(value, 0); }},
      {"gpu-type", 0, "TYPE", "", [](const auto&) {}},
      flag("hold", 'H', "", hold),
  };
};

TEST_F(OptionTable, TakesLettersAndPrefixesAnywhere) {
  EXPECT_THAT(parse({"a", "-g2", "--ho", "b"}), ElementsAre("a", "b"));
  EXPECT_EQ(gpus, 2);
  EXPECT_TRUE(hold);
}

TEST_F(OptionTable, HelpJoinsAnOptionalValueToItsOption) {
  options.push_back({"csv", 0, "[=runs]", "", {}});
  EXPECT_THAT(describe_options(options), testing::AllOf(HasSubstr("--gpus N "), HasSubstr("--csv[=runs] ")));
}

TEST_F(OptionTable, LeavesTheUsersProgramItsOwnOptions) {
  EXPECT_THAT(parse({"--gpus=1", "gmx", "-g", "md.log"}, Operands::EndOptions),
              ElementsAre("gmx", "-g", "md.log"));
  EXPECT_EQ(gpus, 1);
}

TEST_F(OptionTable, NamesWhatIsWrong) {
  EXPECT_THAT([&] { parse({"--gpsu=1"}); }, fails_with("'--gpsu'", "Did you mean '--gpus'?"));
  EXPECT_THAT([&] { parse({"--gpu", "1"}); }, fails_with("ambiguous", "--gpus --gpu-type"));
  EXPECT_THAT([&] { parse({"-g"}); }, fails_with("--gpus needs a value"));
  EXPECT_THAT([&] { parse({"--hold=yes"}); }, fails_with("--hold takes no value"));
  EXPECT_THAT([&] { parse({"-x"}); }, fails_with("'-x'"));
  EXPECT_THAT([&] { parse({"-g", "two"}); }, fails_with("--gpus: 'two' is not a whole number"));
}

}  // namespace
}  // namespace gpuq::test
