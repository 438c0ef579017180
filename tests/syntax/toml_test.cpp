#include "syntax/toml.h"

#include "support/expect.h"
#include "syntax/amounts.h"

namespace gpuq::test {
namespace {

TomlValue toml_of(std::string_view text) {
  return TomlValue::parse(text, "a.toml");
}

TEST(Toml, ReadsTextAsEditorsSaveIt) {
  const auto file =
      toml_of("\uFEFF\r\nLinks-Wait\u00A0= \u201C1h\u201D\r\nname = \"a \u2013 \u201Cb\u201D\"\r\n");
  file.allow_only({"links_wait", "name"});
  EXPECT_EQ(file.find("links_wait")->parsed_by(parse_duration), Seconds(3600));
  EXPECT_EQ(file.find("name")->text(), "a \u2013 \u201Cb\u201D");
  EXPECT_FALSE(file.find("other"));
}

TEST(Toml, SyntaxErrorsNameTheLineAndTheLikelyCause) {
  EXPECT_THAT([] { toml_of("\nsize = 16G"); }, fails_with("a.toml:2:", "need quotes"));
  EXPECT_THAT([] { toml_of("a = [\"x\", \u201Cy\u201D]"); }, fails_with("a.toml:1:", "curly quotes"));
  for (const auto* text : {"\n[\na]", "\n[{a]]", "\n[[=]]"})
    EXPECT_THAT([&] { toml_of(text); }, fails_with("a.toml:2:", "key")) << text;
  EXPECT_THAT([] { toml_of("a = 1 é"); }, fails_with("a.toml:1:", "expected a comment or whitespace"));
}

TEST(Toml, RefusesUnknownAndRepeatedKeys) {
  const auto check = [](const char* text) { return [=] { toml_of(text).allow_only({"memory", "name"}); }; };
  EXPECT_THAT(check("\nmemroy = 1"), fails_with("a.toml:2: memroy: unknown key. Did you mean 'memory'?"));
  EXPECT_THAT(check("colour = 1"), fails_with("The keys here are memory, name"));
  EXPECT_THAT(check("name = 1\nNAME = 2"), fails_with("a.toml:2:", "twice"));
}

TEST(Toml, WrongValuesNameTheirPlace) {
  const auto value = *toml_of("[table]\nkey = 5").find("table")->find("key");
  EXPECT_EQ(value.items().at(0).integer(0, 5), 5);
  EXPECT_THAT([&] { value.integer(0, 4); }, fails_with("a.toml:2: table.key:", "from 0 to 4"));
  EXPECT_THAT([&] { value.boolean(); }, fails_with("true or false"));
  EXPECT_THAT([&] { value.text(); }, fails_with("in quotes"));
  EXPECT_THAT([&] { value.entries(); }, fails_with("expected a table"));
  EXPECT_THAT([&] { value.parsed_by(parse_size); }, fails_with("a.toml:2: table.key: '5' is not a size"));
}

TEST(Toml, RefusesHugeAndDeepText) {
  std::string dotted;
  for (int depth = 0; depth < 30000; ++depth) dotted += "a.";
  EXPECT_THAT([&] { toml_of(dotted + "a = 1"); }, fails_with("nested too deeply"));
  EXPECT_THAT([] { toml_of("a = " + std::string(30000, '[')); }, fails_with("a.toml:1:", "depth"));
  EXPECT_THAT([] { toml_of(std::string(max_toml_size + 1, ' ')); }, fails_with("limit"));
}

}  // namespace
}  // namespace gpuq::test
