#include "dialect/slurm/options.h"

#include <fmt/format.h>

#include <utility>

#include "dialect/slurm/option_variables.h"
#include "dialect/slurm/passed_on.h"
#include "syntax/pasted.h"
#include "syntax/pasted_words.h"

namespace gpuq::slurm {
namespace {

constexpr std::string_view sbatch_marker = "#SBATCH";

// Adds the settings and gives the operands.
Words collect_settings(Command command, const Words& words, Settings& settings, Remarks& remarks) {
  Options options;
  for (const auto& row : option_table()) {
    if (!includes(row.commands, command)) continue;
    options.push_back({row.name, row.letter, row.value, row.text,
                       [&](const std::string& value) { settings.push_back({&row, value}); }});
  }
  try {
    const auto restored = restore_options(options, words);
    remarks.repaired |= restored != words;
    return parse_options(options, restored, Operands::EndOptions);
  } catch (const Error& error) {
    const bool has_old_name = std::string_view(error.what()).find("'--workdir") != std::string_view::npos;
    throw UsageError(error.what() + std::string(has_old_name ? " It is now called --chdir." : ""));
  }
}

// Adds the place to a failure's message, and keeps its type, which decides the exit status.
void naming_place(const std::string& place, const std::function<void()>& body) {
  try {
    body();
  } catch (Error& error) {
    if (!place.empty()) error = Error(fmt::format("{} ({})", error.what(), place));
    throw;
  }
}

void apply_setting(Job& job, const Setting& setting, Remarks& remarks) {
  const auto& row = *setting.option;
  if (remarks.for_cluster && pass_on(row, {row.name, setting.value, remarks}, job)) return;
  if (row.support != Support::Works) decline(row.support, fmt::format("--{}", row.name), row.text, remarks);
  const auto earlier = job.gpus;
  const auto earlier_cpus = job.cpus;
  if (row.set != nullptr) row.set(job, {row.name, setting.value, remarks});
  // Slurm would meet a count for the job and a count for each node together, on several nodes.
  const auto is_per_job = [](const auto& gpus) { return gpus->per == Per::Job; };
  if (earlier && is_per_job(earlier) != is_per_job(job.gpus) &&
      earlier->amount.count != job.gpus->amount.count) {
    remarks.notice(fmt::format("--{}={} replaces the earlier request for {}", row.name, setting.value,
                               count_of(earlier->amount.count, "GPU")));
  }
  if (earlier_cpus && earlier_cpus->per != job.cpus->per) {
    remarks.notice(fmt::format("--{}={} replaces the earlier request for {} for each {}", row.name,
                               setting.value, count_of(earlier_cpus->amount, "CPU"),
                               earlier_cpus->per == Per::Gpu ? "GPU" : "task"));
  }
}

void apply_directive(Job& job, std::string_view text, Remarks& remarks) {
  const auto [words, repaired] = split_directive(text, Comments::Anywhere);
  remarks.repaired |= repaired;
  Settings settings;
  const auto known = remarks.for_cluster ? pass_on_unknown_options(words, job) : words;
  const auto stray = collect_settings(Command::Sbatch, known, settings, remarks);
  if (!stray.empty() && (stray[0] == "hetjob" || stray[0] == "packjob"))
    fail("heterogeneous jobs are not supported: ask for the sum of the parts in one job");
  if (!stray.empty()) {
    throw SyntaxError(
        fmt::format("Invalid directive found in batch script: {}; "
                    "a value with blanks needs quotes, and a list takes no blanks",
                    stray[0]));
  }
  for (const auto& setting : settings) apply_setting(job, setting, remarks);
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

Invocation read_invocation(Command command, const Words& words) {
  Invocation call{.command = command, .line = fmt::format("{} {}", name_of(command), fmt::join(words, " "))};
  call.settings = settings_from_variables(command, os::current_environment(), call.remarks);
  call.operands = collect_settings(command, words, call.settings, call.remarks);
  call.job = with_settings({}, call.settings, call.remarks);
  return call;
}

bool answer_help_or_version(const Invocation& invocation, std::string_view introduction,
                            std::string_view example) {
  if (invocation.job.version) fmt::print("gpuq {}\n", GPUQ_VERSION);
  if (!invocation.job.help) return invocation.job.version;
  Options working;
  for (const auto& row : option_table()) {
    if (includes(row.commands, invocation.command) && row.support == Support::Works)
      working.push_back({row.name, row.letter, row.value, row.text, {}});
  }
  fmt::print(
      "{}\nSlurm's other options are accepted with a notice, or refused with the reason.\n\n"
      "Options:\n{}\nExample:\n  {}\n",
      introduction, describe_options(working), example);
  return true;
}

Job read_directives(const Script& script, Remarks& remarks) {
  Job job;
  for (const auto& directive : live_directives(script, remarks)) {
    if (trim(directive.text).empty()) continue;
    naming_place(script.place(directive.line), [&] { apply_directive(job, directive.text, remarks); });
  }
  if (job.wrap || job.help || job.version)
    fail("--wrap, --help and --version cannot be given in an #SBATCH line");
  return job;
}

Job with_settings(Job job, const Settings& settings, Remarks& remarks) {
  for (const bool typed : {false, true}) {
    // Unlike in Slurm, any way of asking for memory replaces an earlier source's, so it can be overridden.
    const auto earlier_memory = std::exchange(job.memory, std::nullopt);
    for (const auto& setting : settings) {
      if (setting.variable.empty() == typed)
        naming_place(setting.variable, [&] { apply_setting(job, setting, remarks); });
    }
    if (!job.memory) job.memory = earlier_memory;
  }
  return job;
}

}  // namespace gpuq::slurm
