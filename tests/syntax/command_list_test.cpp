#include "syntax/command_list.h"

#include "support/expect.h"

namespace gpuq::test {
namespace {

TEST(CommandList, SkipsCommentsAndJoinsContinuedLines) {
  EXPECT_THAT(read_command_list("#!/bin/sh\n\n  a 1\nb \\  \n  2 # why\n # c\nd \\\\\ne", "list"),
              ElementsAre(ListedCommand{3, "a 1"}, ListedCommand{4, "b   2 # why"},
                          ListedCommand{7, "d \\\\"}, ListedCommand{8, "e"}));
}

TEST(CommandList, IsTheSameHoweverItWasSaved) {
  const auto clean = read_command_list("a -x\nb \\\n -y\n", "list");
  EXPECT_EQ(read_command_list("\xEF\xBB\xBF"
                              "a -x\r\nb \\\r\n -y\r\n\r\n",
                              "list"),
            clean);
}

TEST(CommandList, RefusesWhatWouldNotDoAsItsWriterMeant) {
  const std::vector<std::pair<std::string, std::string>> slips{
      {"pmemd.cuda -O &", "leave out `&`"},
      {"run & # second", "leave out `&`"},
      {"wait", "leave out `&`"},
      {"export CUDA_VISIBLE_DEVICES=1", "no effect"},
      {"cd run2", "no effect"},
      {"done < runs", "cannot span lines"},
      {"N=3", "no effect"},
      {"gmx mdrun \xE2\x80\x93v", "typographic"},
      {"echo \xE2\x80\x9Cx\xE2\x80\x9D", "typographic"},
      {std::string(max_listed_command_size + 1, 'x'), "Put it in a script"},
  };
  for (const auto& [line, advice] : slips)
    EXPECT_THAT([&] { read_command_list("true\n" + line, "list"); }, fails_with("list, line 2", advice));
  EXPECT_THAT([] { read_command_list("# nothing\n", "list"); }, fails_with("holds no command"));
}

TEST(CommandList, AcceptsWhatOnlyLooksLikeASlip) {
  for (const std::string line : {"cd run2 && ./go", "echo 'a &'", "echo \\&", "a & b & wait; c", "N=3 ./go",
                                 "cat x\xE2\x80\x93y.txt", "echo '\xE2\x80\x93v'"})
    EXPECT_THAT(read_command_list(line, "list"), ElementsAre(ListedCommand{1, line}));
}

TEST(CommandList, HasALimit) {
  std::string list;
  for (std::size_t count = 0; count < max_listed_commands; ++count) list += "a\n";
  EXPECT_EQ(read_command_list(list, "list").size(), max_listed_commands);
  EXPECT_THAT([&] { read_command_list(list + "a", "list"); }, fails_with("more than 100000"));
}

}  // namespace
}  // namespace gpuq::test
