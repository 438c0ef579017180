#include <fmt/format.h>

#include "dialect/drafts.h"
#include "os/json.h"
#include "support/files.h"

namespace gpuq::test {
namespace {

using Corpus = testing::TestWithParam<std::string>;

TEST_P(Corpus, AtLeast99PercentOfRealScriptsAreUnderstood) {
  const auto corpus = outside_data("corpus");
  if (!corpus) GTEST_SKIP() << "the corpus of real directives is absent";
  const auto lines = os::read_file(*corpus / "directives.jsonl");
  std::size_t scripts = 0;
  Words failures;
  for (const auto line : split(trim(lines), '\n')) {
    const auto entry = Json::parse(line);
    if (entry["dialect"] != GetParam()) continue;
    ++scripts;
    try {
      const auto draft =
          draft_of(fmt::format("#!/bin/bash\n{}\n", fmt::join(entry["lines"].get<Words>(), "\n")));
      EXPECT_EQ(draft.submission.spec.dialect, GetParam()) << line;
    } catch (const Error& error) {
      failures.emplace_back(error.what());
    }
  }
  RecordProperty("understood", fmt::format("{} of {}", scripts - failures.size(), scripts));
  ASSERT_GT(scripts, 0);
  EXPECT_LE(failures.size() * 100, scripts) << testing::PrintToString(failures);
}

INSTANTIATE_TEST_SUITE_P(Dialects, Corpus, testing::Values("slurm", "lsf"),
                         [](const auto& dialect) { return dialect.param; });

}  // namespace
}  // namespace gpuq::test
