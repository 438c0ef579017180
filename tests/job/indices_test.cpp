#include "job/indices.h"

#include <algorithm>
#include <random>

#include "support/expect.h"
#include "syntax/job_refs.h"

namespace gpuq::test {
namespace {

std::vector<int> random_numbers(std::mt19937& random) {
  std::vector<int> numbers;
  const unsigned stride = 1 + random() % 3;
  const unsigned gaps_in_ten = random() % 8;
  for (unsigned number = random() % 5; number < 40; number += stride) {
    if (random() % 10 >= gaps_in_ten) numbers.push_back(static_cast<int>(number));
  }
  return numbers;
}

TEST(Indices, BehaveAsPlainSetsDo) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  for (int round = 0; round < 500; ++round) {
    const auto one = random_numbers(random);
    const auto other = round % 3 == 0 && !one.empty() ? std::vector{one[0]} : random_numbers(random);
    std::vector<int> common;
    std::vector<int> rest;
    std::ranges::set_intersection(one, other, std::back_inserter(common));
    std::ranges::set_difference(one, other, std::back_inserter(rest));
    const auto indices = Indices::of(one);
    EXPECT_EQ(indices.size(), one.size());
    EXPECT_EQ((indices & Indices::of(other)).numbers(), common);
    EXPECT_EQ((indices - Indices::of(other)).numbers(), rest);
    if (one.empty()) continue;
    EXPECT_EQ(parse_indices(format_indices(indices)).numbers(), one);
  }
}

TEST(Indices, AreWrittenAsShortlyAsSlurmWritesThem) {
  EXPECT_EQ(format_indices(parse_indices("10,1-7:2,3")), "1-7:2,10");
  EXPECT_EQ(format_indices(parse_indices("0-1000000")), "0-1000000");
  EXPECT_EQ(format_indices(parse_indices("1-8:3")), "1-7:3");
  EXPECT_EQ(format_indices(parse_indices("1,5,6")), "1,5-6");
  EXPECT_EQ(label_of(parse_job_ref("137_[3-6%2]")), "137_[3-6]");
  EXPECT_EQ(label_of(parse_job_ref("137_[4]")), "137_4");
}

TEST(Indices, MistakesAreRefused) {
  for (const auto* text : {"5-1", "-3", "1-", "1-5:0", "a", "1,,2"}) {
    EXPECT_THAT([&] { parse_indices(text); }, fails_with("not a task number")) << text;
  }
  EXPECT_THAT([] { parse_indices("0-1000001"); }, fails_with("limit of 1000000"));
  EXPECT_THAT([] { parse_indices("0-999999,0-999999,0-999999"); }, fails_with("many times over"));
}

}  // namespace
}  // namespace gpuq::test
