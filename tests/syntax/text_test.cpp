#include "syntax/text.h"

#include "support/expect.h"
#include "syntax/pasted.h"
#include "syntax/table.h"
#include "syntax/terminal.h"

namespace gpuq::test {
namespace {

TEST(Text, PrintableKeepsLettersAndDisarmsControls) {
  EXPECT_EQ(printable("caf\u00e9 \u6c34"), "caf\u00e9 \u6c34");
  EXPECT_EQ(printable("a\x1b[2J\n"), "a\\x1b[2J\\x0a");
  EXPECT_EQ(printable("caf\xe9"), "caf\\xe9");
  EXPECT_EQ(printable("\xc2\x9b"), "\\xc2\\x9b");
}

TEST(Text, ShellQuotingLeavesPlainWordsAlone) {
  EXPECT_EQ(shell_join({"gmx", "-deffnm", "a b", "it's", "", "$HOME"}),
            R"(gmx -deffnm 'a b' 'it'\''s' '' '$HOME')");
}

TEST(Text, CaseChangesOnlyInAscii) {
  EXPECT_EQ(upper_case("caf\u00e9 k20m"), "CAF\u00e9 K20M");
  EXPECT_EQ(capitalised("the GPU"), "The GPU");
  EXPECT_EQ(capitalised(""), "");
}

TEST(Text, APlainNameHasOnlyTheGivenPunctuation) {
  EXPECT_TRUE(is_plain_name("gpu-long.2", "-."));
  for (const auto& name : Words{"", "a b", "a_b", "caf\u00e9", {'a', '\0'}})
    EXPECT_FALSE(is_plain_name(name, "-.")) << name;
}

TEST(Text, SuggestsOnlyCloseWords) {
  EXPECT_EQ(did_you_mean("Scrach", {"bind", "scratch"}), " Did you mean 'scratch'?");
  EXPECT_EQ(did_you_mean("colour", {"bind", "scratch"}), "");
}

TEST(Text, PastedTextBecomesPlain) {
  EXPECT_EQ(unix_text("\uFEFFa\r\nb\rc\r\n", "x"), "a\nb\rc\n");
  EXPECT_EQ(plain_punctuation("\u2013J\u00a0\u201ca\u00e9\u201d"), "-J \"a\u00e9\"");
  EXPECT_THAT([] { unix_text(std::string("#\0!\0", 4), "job.sh"); }, fails_with("job.sh", "UTF-16"));
}

TEST(Text, TablesAlignByCharactersNotBytes) {
  EXPECT_EQ(format_table({}, {{"caf\u00e9", "1"}, {"abc", ""}, {"x", "2"}}), "caf\u00e9  1\nabc\nx     2\n");
}

}  // namespace
}  // namespace gpuq::test
