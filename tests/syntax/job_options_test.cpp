#include "syntax/job_options.h"

#include "support/expect.h"
#include "syntax/pasted_words.h"

namespace gpuq::test {
namespace {

JobOptions job_options(const Words& words) {
  JobOptions options;
  parse_options(job_option_table(options), words, Operands::EndOptions);
  return options;
}

Words restored(const Words& words) {
  JobOptions options;
  return restore_options(job_option_table(options), words);
}

TEST(JobOptions, BecomeARequest) {
  Submission job{.spec = {.folder = "/data"}};
  apply_job_options(
      job_options({"-g2", "--links=P2P", "-m", "2G", "-t", "1h", "-o", "{a}%%%j", "--chdir=run"}), job);
  EXPECT_EQ(job.spec.request, (Request{.gpus = 2, .links = Links::P2p, .memory = 2 * gibibyte}));
  EXPECT_EQ(job.spec.memory_limit, 2 * gibibyte);
  EXPECT_EQ(job.spec.time_limit, Seconds(3600));
  EXPECT_EQ(job.spec.output.pattern, "{{a}}%{id}");
  EXPECT_EQ(job.spec.folder, "/data/run");
}

TEST(JobOptions, ALaterSourceReplacesOnlyWhatItMentions) {
  const auto both = overlay(job_options({"-g2", "-c4"}), job_options({"-g0"}));
  EXPECT_EQ(both.gpus, 0);
  EXPECT_EQ(both.cpus, 4);
}

TEST(JobOptions, BadValuesShowTheRightForm) {
  EXPECT_THAT([] { job_options({"--links=fast"}); }, fails_with("--links", "best, p2p and any"));
  EXPECT_THAT([] { job_options({"-o", "out%"}); }, fails_with("--output", "%j"));
  EXPECT_THAT([] { job_options({"--name="}); }, fails_with("--name", "empty"));
}

TEST(PastedOptions, AnEnDashStandsForOneHyphenOrTwo) {
  EXPECT_THAT(restored({"\u2013gpus=2", "\u2013c", "4", "\u2014hold", "\u2013g1"}),
              ElementsAre("--gpus=2", "-c", "4", "--hold", "-g1"));
}

TEST(PastedOptions, CurlyQuotesAndNoBreakSpacesSplitWordsAsPlainOnesWould) {
  EXPECT_THAT(restored({"--name=\u201Cmy", "run\u201D", "-g\u00A02\u00A0gmx"}),
              ElementsAre("--name=my run", "-g", "2", "gmx"));
  EXPECT_THAT([] { restored({"--name", "\u201Cmy", "run"}); }, fails_with("never closed"));
}

TEST(PastedOptions, ValuesAndTheUsersCommandAreLeftAlone) {
  const Words words{"--name", "\u2013a\xFF", "-o", "a\u00A0b", "echo", "\u2013n", "\u201Chi\u201D"};
  EXPECT_EQ(restored(words), words);
}

}  // namespace
}  // namespace gpuq::test
