#include <gtest/gtest.h>

#include <set>

#include "fuzz/seeds.h"
#include "support/files.h"

namespace gpuq::fuzz {
namespace {

class Fuzzing : public testing::Test {
 protected:
  Fuzzing() { settle_in(scratch_.path()); }
  ~Fuzzing() override { std::filesystem::current_path("/"); }

 private:
  test::TempFolder scratch_;
};

// A parser that refuses all of its seeds would be fuzzed no further than its first check.
TEST_F(Fuzzing, EachParserTakesOneOfItsSeeds) {
  for (const auto& target : targets()) {
    std::set<const Parser*> reached;
    for (const auto& seed : seeds_of(target))
      EXPECT_NO_THROW(reached.insert(feed(target, seed))) << printable(seed.substr(0, 200));
    for (const auto& parser : target.parsers)
      EXPECT_TRUE(reached.contains(&parser)) << target.name << ": " << parser.name;
  }
}

TEST_F(Fuzzing, PastFindsStayMended) {
  for (const auto& target : targets()) {
    for (const auto& find : finds_of(target)) {
      const auto parser = find.substr(0, find.find('\n'));
      EXPECT_EQ(std::ranges::count(target.parsers, parser, &Parser::name), 1) << parser;
      EXPECT_NO_THROW(feed(target, find)) << printable(find);
    }
  }
}

}  // namespace
}  // namespace gpuq::fuzz
