#include "os/json.h"

#include <random>

#include "support/expect.h"

namespace gpuq::test {
namespace {

TEST(JsonText, AnyBytesSurviveAsKeysAndValuesOnOneLine) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  for (int round = 0; round < 500; ++round) {
    std::string bytes(random() % 12, '\0');
    for (auto& byte : bytes) byte = static_cast<char>(random());
    const Json value{{bytes, {bytes, 1}}};
    const auto line = os::encode(value);
    EXPECT_THAT(line, Not(HasSubstr("\n")));
    EXPECT_TRUE(os::decode(line) == value) << line;
  }
}

TEST(JsonText, OnlyRealNestingCountsAgainstTheLimit) {
  EXPECT_THAT([] { os::decode(std::string(33, '[') + std::string(33, ']')); }, fails_with("32 deep"));
  const Json brackets = "\\\"" + std::string(100, '[');
  EXPECT_TRUE(os::decode(os::encode(brackets)) == brackets);
}

}  // namespace
}  // namespace gpuq::test
