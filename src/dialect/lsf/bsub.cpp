#include "dialect/lsf/bsub.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "backend/choice.h"
#include "backend/preflight.h"
#include "config/instance.h"
#include "config/settings_in_force.h"
#include "dialect/lsf/interactive_job.h"
#include "dialect/lsf/labels.h"
#include "dialect/lsf/misfit.h"
#include "dialect/slips.h"
#include "dialect/submit.h"
#include "os/environment.h"
#include "os/file.h"
#include "syntax/terminal.h"

namespace gpuq::lsf {
namespace {

void print_bsub_help() {
  fmt::print(
      "Usage: bsub [OPTION...] < SCRIPT\n"
      "       bsub [OPTION...] SCRIPT [ARG...]\n"
      "       bsub [OPTION...] COMMAND...\n\n"
      "Submits an LSF job to gpuq.\n"
      "LSF's other options are accepted with a notice, or refused with the reason.\n\n"
      "Options:\n{}\nExample:\n  bsub -n 2 -R \"rusage[gpu=1]\" -o md.%J.out < md.sh\n",
      describe_working_options());
}

// LSF hands the command to a shell, so `bsub "a; b > c"` and `bsub a '>' c` are shell code.
std::string as_shell_line(const Words& command) {
  if (command.size() == 1) return command[0];
  std::string line;
  for (const auto& word : command) {
    const bool needs_quotes = word.empty() || word.find_first_of(" \t\n'\"") != std::string::npos;
    line += (line.empty() ? "" : " ") + (needs_quotes ? shell_quote(word) : word);
  }
  return line;
}

// The program that a line of shell code starts with, where that is certain.
std::optional<std::string> first_program(const std::string& line) {
  constexpr auto shell_words = std::to_array<std::string_view>(
      {".",    ":",    "alias", "case",   "cd",    "command", "declare", "eval", "exec", "exit",  "export",
       "for",  "hash", "if",    "let",    "ml",    "module",  "pushd",   "read", "set",  "shopt", "source",
       "time", "trap", "type",  "ulimit", "umask", "unset",   "until",   "wait", "while"});
  const auto word = line.substr(0, line.find_first_of(" \t\n"));
  const bool is_name = shell_quote(word) == word && word.find('=') == std::string::npos;
  return is_name && std::ranges::count(shell_words, word) == 0 ? std::optional(word) : std::nullopt;
}

// The shell would find a misspelt name only when the job's turn came.
void check_command(const Words& command, const Submission& submission) {
  const auto program = first_program(as_shell_line(command));
  if (!program || submission.payload.environment.contains(fmt::format("BASH_FUNC_{}%%", *program))) return;
  // A job that this one waits for may build its program, and a folder of its own does not exist yet.
  const auto& spec = submission.spec;
  if (!spec.labels.contains(label::dependency) && spec.own_folder.empty())
    check_program_named(*program, submission);
}

// Elements share their LSB_JOBID, but each has a scratch folder of its own. A failed `cd` does not stop a
// script.
void warn_of_scratch_in_array(Draft& draft) {
  if (!draft.submission.array) return;
  const auto& script = draft.submission.payload.script;
  for (const auto& root : settings_in_force(Instance::from_environment()).scratch) {
    const auto is_named = [&](const char* id) { return script.find(root / id) != std::string::npos; };
    if (!is_named("$LSB_JOBID") && !is_named("${LSB_JOBID}")) continue;
    draft.warnings.push_back(
        fmt::format("only one element of an array gets {}; use $GPUQ_SCRATCH, which is each element's own",
                    (root / "$LSB_JOBID").native()));
  }
}

Script typed_script() {
  std::string text;
  do {
    if (text.empty() || text.ends_with('\n')) fmt::print(stderr, "bsub> ");
  } while (text.size() <= max_script_size && os::read_some(STDIN_FILENO, text));
  fmt::print(stderr, "\n");
  return make_script("", text);
}

void set_script(Source& source, const Words& command) {
  if (command.empty()) {
    source.script = isatty(STDIN_FILENO) != 0 ? typed_script() : read_script_from_stdin();
    return;
  }
  auto script = script_named(command[0]);
  const bool runs_as_command =
      os::find_program(command[0], os::variable("PATH").value_or(""), ".").has_value();
  if (script && (has_directives(*script) || script->repaired || !runs_as_command)) {
    source.script = std::move(*script);
    source.arguments.assign(command.begin() + 1, command.end());
  } else {
    source.script = make_script("", as_shell_line(command) + "\n");
  }
}

Receipt submit_and_announce(Backend& backend, const Draft& draft) {
  const auto& spec = draft.submission.spec;
  if (!draft.too_wide.empty()) fail("{}", draft.too_wide);
  try {
    auto receipt = send_draft(backend, draft);
    tell_all("bsub", "notice", receipt.notices);
    fmt::print("Job <{}> is submitted to {}queue <{}>.\n", receipt.id, spec.queue.empty() ? "default " : "",
               printable(receipt.queue));
    return receipt;
  } catch (const MisfitError& error) {
    fail("{}", explain_misfit(error.misfit, spec));
  }
}

int wait_as_lsf_does(Backend& backend, JobId id) {
  fmt::print(stderr, "<<Waiting for dispatch ...>>\n");
  const auto job = backend.wait(id);
  fmt::print(stderr, "<<Job is finished>>\n");
  return status_of_waiting(job);
}

int run_bsub(const Words& words, bool& submitted) {
  Source source;
  source.remarks.for_cluster = uses_slurm();
  GivenOptions typed;
  const auto command = take_options(words, typed, source.remarks);
  if (has_option(typed, "h")) {
    print_bsub_help();
    return 0;
  }
  if (has_option(typed, "V")) {
    fmt::print("gpuq {}\n", GPUQ_VERSION);
    return 0;
  }

  set_script(source, command);
  if (trim(source.script.text).empty()) fail("No command is specified");
  const bool is_command = source.script.path.empty();
  auto translation = translate(std::move(source), typed, site_settings());
  auto& draft = translation.draft;
  if (is_command) {
    check_command(command, draft.submission);
    remark_on_scripts_in(command, draft);
  }
  warn_of_scratch_in_array(draft);
  tell_all("bsub", "notice", draft.notices);
  tell_all("bsub", "warning", draft.warnings);

  const auto backend = open_backend();
  const auto submit = [&](const Draft& ready) {
    auto receipt = submit_and_announce(*backend, ready);
    submitted = true;
    flush_stdout();
    return receipt;
  };
  if (translation.interaction != Interaction::None)
    return run_interactively(std::move(translation), is_command ? command : Words(), *backend, submit);
  const auto receipt = submit(draft);
  return draft.wait ? wait_as_lsf_does(*backend, receipt.id) : 0;
}

// LSF's verdict ends the first line. Any others show the place of the fault.
void print_refusal(std::string_view message, bool submitted) {
  const auto lines = split(message, '\n');
  for (bool is_first = true; const auto line : lines) {
    auto text = printable(line);
    if (std::exchange(is_first, false)) {
      if (!text.ends_with('.') && !text.ends_with('?')) text += '.';
      if (!submitted) text += " Job not submitted.";
    }
    fmt::print(stderr, "{}\n", text);
  }
}

}  // namespace

int bsub(const Words& words) {
  bool submitted = false;
  try {
    return run_bsub(words, submitted);
  } catch (const std::exception& error) {
    print_refusal(error.what(), submitted);
    return 255;
  }
}

}  // namespace gpuq::lsf
