#include "syntax/directives.h"

#include "support/expect.h"

namespace gpuq::test {
namespace {

Words directive_words(std::string_view text, Comments comments = Comments::Anywhere) {
  return split_directive(text, comments).words;
}

std::vector<std::size_t> own_line_numbers(std::string_view script) {
  std::vector<std::size_t> numbers;
  for (const auto& line : own_lines(script)) numbers.push_back(line.number);
  return numbers;
}

TEST(Directives, QuotesGroupEvenWithinAWordAndNothingExpands) {
  EXPECT_THAT(directive_words(R"( -J a"b c"d  -o '$HOME/~' "")"),
              ElementsAre("-J", "ab cd", "-o", "$HOME/~", ""));
  EXPECT_THAT([] { directive_words("-J 'a"); }, fails_with("never closed"));
}

TEST(Directives, DialectsDifferOnWhereACommentMayStart) {
  EXPECT_THAT(directive_words("-J a#b # it's"), ElementsAre("-J", "a"));
  EXPECT_THAT(directive_words("-J a#b # it's", Comments::AtWordStart), ElementsAre("-J", "a#b"));
  EXPECT_THAT(directive_words(R"(-J a\#b "#")"), ElementsAre("-J", "a#b", "#"));
}

TEST(Directives, PastedQuotesAndSpacesActAsPlainOnes) {
  const auto pasted = split_directive("-J\u00A0\u201Ca b\u201D\u200B", Comments::Anywhere);
  EXPECT_THAT(pasted.words, ElementsAre("-J", "a b"));
  EXPECT_TRUE(pasted.repaired);
}

TEST(Directives, PunctuationInsideANameIsKept) {
  const auto name = split_directive("ann\u2019s\u2013run", Comments::Anywhere);
  EXPECT_THAT(name.words, ElementsAre("ann\u2019s\u2013run"));
  EXPECT_FALSE(name.repaired);
}

TEST(Directives, AnOverlongLineIsRefused) {
  EXPECT_THAT([] { directive_words(std::string(max_directive_size + 1, ' ')); }, fails_with("limit of 8192"));
}

TEST(Directives, AMarkerNeedsAnOptionAfterIt) {
  EXPECT_EQ(after_marker("  # bsub  -n 2", "BSUB"), "-n 2");
  EXPECT_EQ(after_marker("#BSUB \u2013n 2", "BSUB"), "\u2013n 2");
  for (const char* line : {"##BSUB -n 2", "# BSUB is LSF's", "#BSUB", "#", "", "echo #BSUB -n 2"}) {
    EXPECT_EQ(after_marker(line, "BSUB"), std::nullopt) << line;
  }
}

TEST(Directives, HereDocumentsAreNotTheScriptsOwnLines) {
  EXPECT_THAT(own_line_numbers("bsub <<-'EOF'\n#BSUB -n 9\n\tEOF\ndate"), ElementsAre(1, 4));
  EXPECT_THAT(own_line_numbers("echo $((1 << n))\n#BSUB -n 9"), ElementsAre(1, 2));
}

}  // namespace
}  // namespace gpuq::test
