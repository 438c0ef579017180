#include <csignal>
#include <ctime>

#include "dialect/drafts.h"
#include "dialect/slurm/dates.h"
#include "dialect/slurm/dependencies.h"
#include "syntax/amounts.h"

namespace gpuq::test {
namespace {

std::string date_seen_on_1_june(const char* text, slurm::Towards towards = slurm::Towards::Future) {
  std::tm fields{};
  strptime("2026-06-01 14:00:00", "%F %T", &fields);
  fields.tm_isdst = -1;
  const auto date = slurm::read_date(text, Time(Seconds(std::mktime(&fields))), towards);
  return date ? format_time(*date) : "none";
}

JobSpec spec_with(const std::string& options) {
  return draft_of("#SBATCH " + options).submission.spec;
}

TEST(SlurmDates, EveryFormIsLocalTimeAndNotYetPast) {
  for (const auto& [text, date] : {std::pair("now", "2026-06-01 14:00:00"),
                                   {"now+90", "2026-06-01 14:01:30"},
                                   {"NOW+2hours", "2026-06-01 16:00:00"},
                                   {"now+1week", "2026-06-08 14:00:00"},
                                   {"now\u20131day", "2026-05-31 14:00:00"},
                                   {"16:00", "2026-06-01 16:00:00"},
                                   {"4:30pm", "2026-06-01 16:30:00"},
                                   {"09:15:30", "2026-06-02 09:15:30"},
                                   {"noon", "2026-06-02 12:00:00"},
                                   {"teatime", "2026-06-01 16:00:00"},
                                   {"midnight", "2026-06-02 00:00:00"},
                                   {"tomorrow", "2026-06-02 00:00:00"},
                                   {"teatime tomorrow", "2026-06-02 16:00:00"},
                                   {"2030-01-20", "2030-01-20 00:00:00"},
                                   {"2030-01-20T12:34", "2030-01-20 12:34:00"},
                                   {"07/04/27-08:00", "2027-07-04 08:00:00"},
                                   {"070427", "2027-07-04 00:00:00"},
                                   {"0704", "2026-07-04 00:00:00"},
                                   {"01.20", "2027-01-20 00:00:00"}}) {
    EXPECT_EQ(date_seen_on_1_june(text), date) << text;
  }
}

TEST(SlurmDates, LookingBackFindsTodaysTimeAndTheLastSuchDay) {
  EXPECT_EQ(date_seen_on_1_june("09:15", slurm::Towards::Past), "2026-06-01 09:15:00");
  EXPECT_EQ(date_seen_on_1_june("12/24", slurm::Towards::Past), "2025-12-24 00:00:00");
}

TEST(SlurmDates, WhatIsNoDateIsNotGuessedAt) {
  for (const char* text : {"", "x", "60", "now+", "now+1month", "now+99999999999999weeks", "25:00", "13/01",
                           "2026-02-30", "2026-06-01T", "nowadays"}) {
    EXPECT_EQ(date_seen_on_1_june(text), "none") << text;
  }
}

TEST(SlurmDependencies, CommasMeanAllAndQuestionMarksAny) {
  using enum Condition::Kind;
  const Condition seven{Succeeded, JobId{7}};
  const Condition eight{Succeeded, JobId{8}};
  EXPECT_EQ(slurm::parse_dependencies("afterok:7:8,singleton"),
            (Dependencies{{seven}, {eight}, {{NoNamesake}}}));
  EXPECT_EQ(slurm::parse_dependencies("afterok:7:8?after:9+30"),
            (Dependencies{{seven, eight, {Started, JobId{9}, Seconds(1800)}}}));
  EXPECT_EQ(slurm::parse_dependencies("7"), (Dependencies{{{Ended, JobId{7}}}}));
  EXPECT_THAT(slurm::parse_dependencies(""), IsEmpty());
  for (const char* text : {"after:7+5?afternotok:137_4", "aftercorr:7,afterany:8,singleton"})
    EXPECT_EQ(slurm::dependency_text(slurm::parse_dependencies(text)), text);
}

TEST(SlurmDependencies, MistakesAreNamed) {
  for (const auto& mistake : {std::pair("afterok:", "lacks a job's number"),
                              {"afteramy:7", "Did you mean 'afterany'?"},
                              {"afterok:7,afterok:8?afterok:9", "mixes"},
                              {"afterok:7+5", "only after:"},
                              {"afterok:7,", "separator"},
                              {"singleton:7", "takes no job"}}) {
    EXPECT_THAT([&] { slurm::parse_dependencies(mistake.first); }, fails_with(mistake.second));
  }
}

TEST(SlurmValues, SignalsGoToTheStepsUnlessTheyAreForTheShell) {
  EXPECT_EQ(spec_with("--signal=USR1").time_warning,
            (TimeWarning{{SIGUSR1, SignalTarget::Steps}, Seconds(60)}));
  EXPECT_EQ(spec_with("--signal=B:SIGTERM@300").time_warning,
            (TimeWarning{{SIGTERM, SignalTarget::Shell}, Seconds(300)}));
  EXPECT_EQ(spec_with("--signal=2@0").time_warning, (TimeWarning{{SIGINT}, Seconds(0)}));
  for (const std::string value : {"FOO", "USR1@", "USR1@-1", "USR1@1h", "X:USR1", "B:", "0"})
    EXPECT_THAT([&] { spec_with("--signal=" + value); }, fails_with("Invalid --signal")) << value;
  EXPECT_THAT(draft_of("#SBATCH --signal=USR1").notices, ElementsAre(HasSubstr("time limit")));
}

TEST(SlurmValues, MailTypesAddUp) {
  EXPECT_EQ(spec_with("--mail-type=begin --mail-type=FAIL,TIME_LIMIT --mail-user=a@b").mail,
            (MailWishes{.address = "a@b", .begin = true, .fail = true, .timeout = true}));
  EXPECT_EQ(spec_with("--mail-type=ALL --mail-type=NONE").mail, std::nullopt);
  EXPECT_THAT(draft_of("#SBATCH --mail-type=END,TIME_LIMIT_80").notices,
              ElementsAre(HasSubstr("TIME_LIMIT_80")));
}

TEST(SlurmValues, OtherResourcesAreNoticedOnlyBesideGpus) {
  const auto draft = draft_of("#SBATCH --gres=gpu:2,gpu_mem:2000");
  EXPECT_EQ(draft.submission.spec.request.gpus, 2);
  EXPECT_THAT(draft.notices, ElementsAre(HasSubstr("gpu_mem:2000")));
  for (const std::string value : {"gpus:2", "gpu:a:1,gpu:b:1", "gpu:1,gpu:-1"})
    EXPECT_THAT([&] { spec_with("--gres=" + value); }, fails_with("Invalid generic resource")) << value;
}

TEST(SlurmValues, NodeListsAreJudgedAgainstThisMachine) {
  EXPECT_THAT(draft_of("#SBATCH -w localhost").notices, IsEmpty());
  EXPECT_THAT(draft_of("#SBATCH -w far[01-04] -C v100").notices,
              ElementsAre(HasSubstr("--nodelist=far[01-04] has no effect"), HasSubstr("--constraint")));
  EXPECT_THAT([] { spec_with("-x far,localhost"); }, fails_with("names the only machine"));
}

}  // namespace
}  // namespace gpuq::test
