#include <fmt/format.h>

#include <set>

#include "dialect/drafts.h"
#include "dialect/slurm/option_variables.h"
#include "dialect/slurm/translate.h"
#include "support/files.h"

namespace gpuq::test {
namespace {

using slurm::Command;

constexpr std::array submit_commands{Command::Sbatch, Command::Srun, Command::Salloc};

std::string documented_row(const slurm::OptionRow& row) {
  Words commands;
  for (const auto command : submit_commands) {
    if (includes(row.commands, command)) commands.emplace_back(name_of(command));
  }
  const auto value = row.support != Support::Works ? "" : row.value;
  return fmt::format(
      "| {}`--{}{}{}` | {} | {} |\n", row.letter != 0 ? fmt::format("`-{}`, ", row.letter) : "", row.name,
      value.empty() || value.starts_with("[=") ? "" : "=", value,
      commands.size() == submit_commands.size() ? "all" : fmt::to_string(fmt::join(commands, ", ")),
      row.text);
}

std::string documented_options() {
  std::string text;
  for (const auto& [support, heading, column] :
       {std::tuple(Support::Works, "Supported", "Meaning"),
        {Support::Noticed, "Accepted with a notice", "Why it has no effect"},
        {Support::Refused, "Refused", "Why, or what to do"}}) {
    text += fmt::format("\n## {}\n\n| Option | Commands | {} |\n|---|---|---|\n", heading, column);
    for (const auto& row : slurm::option_table()) text += row.support == support ? documented_row(row) : "";
  }
  return text;
}

TEST(SlurmTable, TheDocsListEveryOptionAsTheTableHasIt) {
  const auto path = source_path("docs/slurm-options.md");
  const auto page = os::read_file(path);
  const auto expected = page.substr(0, page.find("\n## Supported")) + documented_options();
  if (os::variable("GPUQ_UPDATE_DOCS")) os::write_file(path, expected, 0644);
  EXPECT_EQ(page, expected) << "Run this test once with GPUQ_UPDATE_DOCS=1 to rewrite the page's tables.";
}

TEST(SlurmTable, NoCommandHasANameOrALetterTwice) {
  for (const auto command : submit_commands) {
    std::set<std::string> seen;
    for (const auto& row : slurm::option_table()) {
      if (!includes(row.commands, command)) continue;
      EXPECT_TRUE(seen.emplace(row.name).second) << row.name;
      EXPECT_TRUE(row.letter == 0 || seen.emplace(1, row.letter).second) << row.name;
    }
  }
}

TEST(SlurmTable, LettersAndPrefixesDependOnTheCommand) {
  EXPECT_TRUE(slurm::read_invocation(Command::Sbatch, {"-W", "5"}).job.wait);
  EXPECT_THAT(slurm::read_invocation(Command::Sbatch, {"-W", "5"}).operands, ElementsAre("5"));
  EXPECT_THAT(slurm::read_invocation(Command::Srun, {"-W", "5"}).operands, IsEmpty());
  EXPECT_EQ(slurm::read_invocation(Command::Sbatch, {"--job=md"}).job.name, "md");
  EXPECT_THAT([] { slurm::read_invocation(Command::Srun, {"--job=md"}); },
              fails_with("ambiguous", "--jobid"));
  EXPECT_THAT([] { slurm::read_invocation(Command::Salloc, {"--pty"}); }, fails_with("unrecognized"));
  EXPECT_EQ(slurm::read_invocation(Command::Srun, {"-I30"}).job.immediate, Seconds(30));
  EXPECT_FALSE(slurm::read_invocation(Command::Srun, {"-K0"}).job.kill_on_bad_exit);
}

TEST(SlurmTable, APastedSrunLineBecomesAJobForItsProgram) {
  const auto call = slurm::read_invocation(
      Command::Srun, {"\u2013time=10", "\u2013tasks=8", "\u2013gres=gpu:2", "\u2013pty", "/bin/bash", "-l"});
  const auto [job, shape, draft] = slurm::translate_program(call, call.operands);
  EXPECT_TRUE(job.pty);
  EXPECT_FALSE(job.label);
  EXPECT_EQ(draft.submission.spec.name, "bash");
  EXPECT_EQ(draft.submission.spec.request, (Request{.gpus = 2, .cpus = 8}));
  EXPECT_THAT(draft.submission.payload.arguments, ElementsAre("/bin/bash", "-l"));
  EXPECT_THAT(draft.notices, ElementsAre(HasSubstr("read as plain")));
}

TEST(SlurmTable, EachCommandReadsItsOwnVariables) {
  const os::Environment environment{{"SBATCH_TIMELIMIT", "1"}, {"SALLOC_TIMELIMIT", "2"},
                                    {"SLURM_TIMELIMIT", "3"},  {"SBATCH_WAIT", "0"},
                                    {"SBATCH_EXCLUSIVE", "1"}, {"SBATCH_NODES", "2"}};
  Remarks remarks;
  const auto job_of = [&](Command command) {
    return slurm::with_settings({}, slurm::settings_from_variables(command, environment, remarks), remarks);
  };
  EXPECT_EQ(job_of(Command::Sbatch).time, Seconds(60));
  EXPECT_EQ(job_of(Command::Salloc).time, Seconds(120));
  EXPECT_EQ(job_of(Command::Srun).time, Seconds(180));
  EXPECT_FALSE(job_of(Command::Sbatch).wait);
  EXPECT_TRUE(job_of(Command::Sbatch).exclusive);
  EXPECT_THAT(remarks.notices, ElementsAre(HasSubstr("SBATCH_NODES is not read")));
}

}  // namespace
}  // namespace gpuq::test
