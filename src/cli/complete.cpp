// Prints what the last word of a command line could become: one to a line, with a tab before a description.
// With no answer, the shell offers files.

#include <algorithm>
#include <utility>

#include "backend/choice.h"
#include "backend/daemon_client.h"
#include "backend/local.h"
#include "cli/catalogue.h"
#include "os/error.h"

namespace gpuq::cli {
namespace {

struct Candidate {
  std::string word;
  std::string description{};
};
using Candidates = std::vector<Candidate>;

Candidates command_candidates(Commands commands) {
  Candidates found;
  for (const auto& command : commands) {
    if (command.is_internal()) continue;
    found.push_back(
        {std::string(command.name),
         std::string(command.summary.empty() ? family_headings.of(command.family) : command.summary)});
  }
  return found;
}

// A key press must neither start a daemon nor trouble a cluster's controller.
Candidates job_candidates() {
  constexpr int recent_jobs = 20;
  if (uses_slurm()) return {};
  const auto instance = Instance::from_environment();
  if (!DaemonClient(instance).status()) return {};
  Candidates found;
  for (const auto& job : local_backend(instance)->jobs(
           {.finished_since = Time{}, .most_finished = recent_jobs, .overview = true})) {
    const auto number = fmt::format("{}", ref_of(job).id);
    if (!found.empty() && found.back().word == number) continue;
    found.push_back({number, fmt::format("{} ({})", printable(job.spec.name), name_of(job.state))});
  }
  return found;
}

// The option whose value the next word is, if `word` names one.
const Help::Entry* option_awaiting_value(const Help& help, std::string_view word) {
  const auto found = std::ranges::find_if(help.options, [&](const Help::Entry& option) {
    return word == "--" + option.name || word == std::string{'-', option.letter};
  });
  const bool awaits = found != help.options.end() && !found->value.empty() && !found->value.starts_with("[=");
  return awaits ? &*found : nullptr;
}

Candidates operand_candidates(const Help& help, bool is_first) {
  const auto synopsis = split(help.synopsis, ' ');
  if (is_first && synopsis.size() > 1 && synopsis[1].find('|') != std::string_view::npos &&
      synopsis[1] == lower_case(synopsis[1])) {
    Candidates verbs;
    for (const auto verb : split(synopsis[1], '|')) verbs.push_back({std::string(verb)});
    return verbs;
  }
  return help.synopsis.find("JOB") != std::string::npos ? job_candidates() : Candidates{};
}

Candidates argument_candidates(const Help& help, const Words& before, std::string_view typed) {
  const Help::Entry* awaiting = nullptr;
  bool has_operand = false;
  bool options_ended = false;
  for (const auto& word : before) {
    if (std::exchange(awaiting, nullptr) != nullptr) continue;
    if (!options_ended) awaiting = option_awaiting_value(help, word);
    has_operand = has_operand || !word.starts_with('-');
    options_ended = options_ended || word == "--" || (has_operand && help.operands == Operands::EndOptions);
  }
  if (awaiting != nullptr) return awaiting->value.starts_with("JOB") ? job_candidates() : Candidates{};
  if (options_ended || !typed.starts_with('-')) return operand_candidates(help, !has_operand);
  Candidates options;
  for (const auto& option : help.options) options.push_back({"--" + option.name, option.help});
  return options;
}

Candidates candidates_for(const Words& words, Commands commands) {
  if (words.size() == 1 && words[0].starts_with('-')) return {{"--help"}, {"--version"}};
  if (words.size() == 1 || (words.size() == 2 && words[0] == "help")) {
    auto found = command_candidates(commands);
    if (words.size() == 1) found.push_back({"help", "list the commands, or explain one"});
    return found;
  }
  const auto command = std::ranges::find(commands, words[0], &Command::name);
  const auto help = command != commands.end() ? command->help() : std::nullopt;
  return help ? argument_candidates(*help, {words.begin() + 1, words.end() - 1}, words.back()) : Candidates{};
}

}  // namespace

int complete(const Words& words, Commands commands) {
  constexpr Usage usage{
      .synopsis = "complete -- WORD...",
      .about = "Prints what the last word could become, for a shell's completion.",
      .examples = "gpuq complete -- submit --gp",
  };
  const auto line = parse_arguments(usage, {}, words, Operands::EndOptions);
  if (line.empty()) fail_usage(usage, "give the word to complete, even if it is empty");
  for (const auto& [word, description] : candidates_for(line, commands)) {
    if (word.starts_with(line.back())) fmt::print("{}\t{}\n", word, description);
  }
  return 0;
}

}  // namespace gpuq::cli
