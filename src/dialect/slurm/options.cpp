#include "dialect/slurm/options.h"

#include <utility>

#include "syntax/pasted.h"
#include "syntax/pasted_words.h"

namespace gpuq::slurm {
namespace {

constexpr std::string_view sbatch_marker = "#SBATCH";

Options collecting_into(Settings& settings) {
  Options options;
  for (const auto& row : option_table()) {
    options.push_back({row.name, row.letter, row.value, row.text,
                       [&](const std::string& value) { settings.push_back({&row, value}); }});
  }
  return options;
}

void apply_settings(Job& job, const Settings& settings, Remarks& remarks) {
  for (const auto& [option, value] : settings) {
    if (option->support == Support::Works) {
      option->set(job, {option->name, value});
    } else {
      decline(option->support, fmt::format("--{}", option->name), option->text, remarks);
    }
  }
}

void apply_directive(Job& job, std::string_view text, Remarks& remarks) {
  const auto [words, repaired] = split_directive(text, Comments::Anywhere);
  remarks.repaired |= repaired;
  const auto [settings, stray] = read_command_line(words, remarks);
  if (!stray.empty()) throw SyntaxError("Invalid directive found in batch script: " + stray[0]);
  apply_settings(job, settings, remarks);
}

// The lines that Slurm reads. It passes over the other lookalikes without a word; gpuq names them.
std::vector<Directive> live_directives(const Script& script, Remarks& remarks) {
  std::vector<Directive> live;
  std::size_t first_command = 0;
  for (const auto& [number, text] : own_lines(script.text)) {
    const auto plain = first_command == 0 ? std::string(trim(plain_punctuation(text))) : "";
    if (!plain.empty() && !plain.starts_with('#')) first_command = number;
    if (first_command == 0 && text.starts_with(sbatch_marker)) {
      live.push_back({number, std::string(text.substr(sbatch_marker.size()))});
      check_directive_count(script, "SBATCH", live.size());
    } else if (after_marker(text, "SBATCH")) {
      const auto why = first_command == 0
                           ? "it must begin with exactly #SBATCH, in the first column"
                           : fmt::format("move it above the first command, on line {}", first_command);
      remarks.notice(fmt::format("{} is skipped, as Slurm would skip it: {}", script.place(number), why));
    }
  }
  return live;
}

}  // namespace

CommandLine read_command_line(const Words& words, Remarks& remarks) {
  CommandLine line;
  const auto options = collecting_into(line.settings);
  try {
    const auto restored = restore_options(options, words);
    remarks.repaired |= restored != words;
    line.operands = parse_options(options, restored, Operands::EndOptions);
  } catch (const Error& error) {
    throw SyntaxError(error.what());
  }
  return line;
}

Job read_directives(const Script& script, Remarks& remarks) {
  Job job;
  for (const auto& [line, text] : live_directives(script, remarks)) {
    try {
      if (!trim(text).empty()) apply_directive(job, text, remarks);
    } catch (const SyntaxError& error) {
      throw SyntaxError(fmt::format("{} ({})", error.what(), script.place(line)));
    } catch (const Error& error) {
      fail("{} ({})", error.what(), script.place(line));
    }
  }
  if (job.wrap || job.help || job.version)
    fail("--wrap, --help and --version cannot be given in an #SBATCH line");
  return job;
}

Job with_settings(Job job, const Settings& settings, Remarks& remarks) {
  // Unlike Slurm's, any way of asking for memory replaces the script's, so that one can always be overridden.
  const auto earlier_memory = std::exchange(job.memory, std::nullopt);
  apply_settings(job, settings, remarks);
  if (!job.memory) job.memory = earlier_memory;
  return job;
}

std::string describe_working_options() {
  Options options;
  for (const auto& row : option_table()) {
    if (row.support == Support::Works) options.push_back({row.name, row.letter, row.value, row.text, {}});
  }
  return describe_options(options);
}

}  // namespace gpuq::slurm
