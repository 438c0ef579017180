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

TEST(JsonText, OnlyAWholeNumberIsReadAsAnInteger) {
  for (const auto* text : {"1e30", "1.5", "2.0", "18446744073709551616"}) {
    const auto number = os::decode(text);
    EXPECT_THROW(number.get<int>(), Json::type_error) << text;
    EXPECT_THROW(number.get<std::byte>(), Json::type_error) << text;
    EXPECT_THROW(number.get<std::optional<std::chrono::seconds>>(), Json::type_error) << text;
    EXPECT_THROW(Json::array({number}).get<std::vector<std::uint64_t>>(), Json::type_error) << text;
    EXPECT_EQ(number.get<double>(), std::stod(text));
  }
  EXPECT_EQ(os::decode("-2").get<int>(), -2);
  EXPECT_EQ(os::decode("2").get<std::byte>(), std::byte{2});
  EXPECT_EQ(os::decode("2").get<double>(), 2);
}

}  // namespace
}  // namespace gpuq::test
