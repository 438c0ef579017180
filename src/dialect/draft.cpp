#include "dialect/draft.h"

#include <algorithm>

#include "backend/submitter.h"
#include "dialect/device_warning.h"
#include "dialect/modules.h"
#include "dialect/slips.h"
#include "mps/control.h"
#include "os/environment.h"
#include "os/file.h"
#include "syntax/pasted_words.h"

namespace gpuq {
namespace {

constexpr std::size_t most_notices = 50;

// Pasting often leaves a blank line on top, and bash code then fails under /bin/sh in puzzling ways.
std::optional<std::string> misplaced_interpreter_warning(const Script& script) {
  const auto start = script.text.find_first_not_of(" \t\n");
  if (start == 0 || start == std::string::npos || script.text.compare(start, 2, "#!") != 0)
    return std::nullopt;
  const auto line = 1 + std::ranges::count(std::string_view(script.text).substr(0, start), '\n');
  return fmt::format(
      "{}: #! must be the very first thing in a script, so this one runs under /bin/sh. "
      "Remove the blanks before it.",
      script.place(line));
}

// Why a line that looks as if it held a directive does not, or not only one.
std::optional<std::string> directive_flaw(std::string_view line, std::string_view marker) {
  const bool is_directive = after_marker(line, marker.substr(1)).has_value();
  if (is_directive || line.starts_with("#!")) {
    const auto second = line.find(marker, line.find('#') + 1);
    if (second == std::string_view::npos) return std::nullopt;
    return fmt::format("the {} in the middle is not read; start a new line for it", marker);
  }
  if (!line.starts_with(marker)) return std::nullopt;
  const auto rest = trim(line.substr(marker.size()));
  if (rest.empty() || rest.starts_with('#')) return std::nullopt;
  return fmt::format("this line is not read, because no option follows {}", marker);
}

void notice_flawed_directives(const Script& script, Remarks& remarks) {
  for (const auto& [number, text] : own_lines(script.text)) {
    if (text.find('#') == std::string_view::npos) continue;
    for (const auto* marker : {"#SBATCH", "#BSUB", "#GPUQ"}) {
      if (const auto flaw = directive_flaw(text, marker)) remarks.notice(script.place(number) + ": " + *flaw);
    }
  }
}

void notice_mps(const JobOptions& options, Draft& draft) {
  const auto& submission = draft.submission;
  if (options.mps && !submission.spec.mps)
    draft.notices.emplace_back("the job asks for no GPU, so --mps has no effect");
  if (submission.spec.request.gpus == 0 || submission.spec.mps || !os::variable(mps::pipe_variable) ||
      mps::own_pipe_folder())
    return;
  draft.notices.push_back(fmt::format(
      "a job does not inherit {}, since that daemon may serve other cards. --mps gives it one of its own.",
      mps::pipe_variable));
}

}  // namespace

void Remarks::notice(std::string text) {
  if (notices.size() >= most_notices) text = "further notices are left out";
  if (std::ranges::find(notices, text) == notices.end()) notices.push_back(std::move(text));
}

Draft draft_for(const Source& source, std::string_view dialect, std::string_view fallback_name) {
  Draft draft{blank_submission()};
  auto& spec = draft.submission.spec;
  const auto& path = source.script.path;
  spec.dialect = dialect;
  spec.name = path.empty() ? as_label(fallback_name) : Path(path).filename().native();
  spec.command = as_label(path.empty() ? std::string(fallback_name) : (Path(spec.folder) / path).native());
  draft.submission.payload.script = source.script.text;
  draft.submission.payload.arguments = source.arguments;
  return draft;
}

JobOptions read_gpuq_lines(const Script& script, Remarks& remarks) {
  JobOptions options;
  const auto table = job_option_table(options);
  const auto lines = split(script.text, '\n');
  for (const auto& [line, text] : find_directives(script, "GPUQ")) {
    if (trim(lines[line - 1]).starts_with("# ")) {
      remarks.notice(script.place(line) + " is skipped, because of the blank after its #");
      continue;
    }
    try {
      const auto [written, repaired] = split_directive(text, Comments::AtWordStart);
      const auto words = restore_options(table, written);
      remarks.repaired |= repaired || words != written;
      const auto stray = parse_options(table, words, Operands::EndOptions);
      if (!stray.empty()) fail("'{}' is not an option; put quotes round a value that has blanks", stray[0]);
    } catch (const Error& error) {
      fail("{}: {}", script.place(line), error.what());
    }
  }
  return options;
}

void notice_unread_directives(const Script& script, std::string_view marker_read, Remarks& remarks) {
  for (const std::string_view marker : {"SBATCH", "BSUB", "PBS"}) {
    if (marker == marker_read) continue;
    const auto unread = find_directives(script, marker);
    if (unread.empty()) continue;
    remarks.notice(fmt::format("{}: the #{} lines are not read; only #{} lines are used",
                               script.place(unread[0].line), marker, marker_read));
  }
}

void finish_draft(Draft& draft, const JobOptions& options, const Source& source) {
  apply_job_options(options, draft.submission);
  if (source.script.repaired) {
    draft.notices.emplace_back(
        "the script's line ends, byte-order mark or typographic punctuation were read as plain text");
  } else if (source.remarks.repaired) {
    draft.notices.emplace_back("typographic dashes, quotes or spaces were read as plain text");
  }
  auto remarks = source.remarks;
  notice_flawed_directives(source.script, remarks);
  notice_misspelt_directives(source.script, remarks);
  let_script_use_modules(draft.submission.payload, remarks);
  std::ranges::move(remarks.notices, std::back_inserter(draft.notices));
  const bool describes_gpus = !options.gpu_type.value_or("").empty() || options.gpu_memory || options.links;
  if (describes_gpus && draft.submission.spec.request.gpus == 0) {
    draft.notices.emplace_back("the job asks for no GPU, so their type, memory and links have no effect");
  }
  notice_mps(options, draft);
  if (!options.slurm_options.empty() && !remarks.for_cluster)
    draft.notices.emplace_back("the options for Slurm have no effect: the job runs on this machine");

  const auto& script = source.script;
  if (auto warning = misplaced_interpreter_warning(script)) draft.warnings.push_back(std::move(*warning));
  const bool is_command = script.text.empty();
  const auto line = line_that_picks_devices(is_command ? shell_join(source.arguments) : script.text);
  if (line) draft.warnings.push_back(device_warning(is_command ? "the command" : script.place(*line)));
  if (is_command) remark_on_scripts_in(source.arguments, draft);
  notice_gpus_among_arguments(draft);
}

std::string as_label(std::string_view text) {
  return std::string(text.substr(0, max_label_size));
}

}  // namespace gpuq
