#include "dialect/lsf/bsub.h"

#include "backend/backend.h"
#include "dialect/lsf/translate.h"
#include "dialect/slips.h"
#include "dialect/submit.h"
#include "os/environment.h"
#include "os/file.h"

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

void set_script(Source& source, const Words& command) {
  if (command.empty()) {
    source.script = read_script_from_stdin();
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

Receipt submit_to_queue(Backend& backend, const Draft& draft) {
  if (!draft.too_wide.empty()) fail("{}", draft.too_wide);
  try {
    return backend.submit(draft.submission);
  } catch (const MisfitError& error) {
    fail("{}", explain_misfit(error.misfit, draft.submission.spec.request));
  }
}

int wait_as_lsf_does(Backend& backend, JobId id) {
  std::fflush(stdout);
  fmt::print(stderr, "<<Waiting for dispatch ...>>\n");
  const auto outcome = await_outcome(backend, id);
  fmt::print(stderr, "<<Job is finished>>\n");
  const bool never_ran = outcome.state == JobState::Cancelled && !outcome.exit_code && !outcome.signal;
  return never_ran ? 126 : exit_status(outcome);
}

int run_bsub(const Words& words, bool& submitted) {
  Source source;
  Job typed;
  const auto command = read_options(words, typed, source.remarks);
  if (typed.help) print_bsub_help();
  if (typed.version) fmt::print("gpuq {}\n", GPUQ_VERSION);
  if (typed.help || typed.version) return 0;

  set_script(source, command);
  if (trim(source.script.text).empty()) fail("No command is specified");
  const bool is_command = source.script.path.empty();
  auto draft = translate(std::move(source), typed);
  if (is_command) remark_on_scripts_in(command, draft);
  tell_all("bsub", "notice", draft.notices);
  tell_all("bsub", "warning", draft.warnings);

  const auto backend = open_backend();
  const auto receipt = submit_to_queue(*backend, draft);
  submitted = true;
  tell_all("bsub", "notice", receipt.notices);
  const auto& queue = draft.submission.spec.queue;
  fmt::print("Job <{}> is submitted to {}queue <{}>.\n", receipt.id, queue.empty() ? "default " : "",
             printable(receipt.queue));
  return draft.wait ? wait_as_lsf_does(*backend, receipt.id) : 0;
}

}  // namespace

int bsub(const Words& words) {
  bool submitted = false;
  try {
    return run_bsub(words, submitted);
  } catch (const std::exception& error) {
    const std::string_view cause = error.what();
    fmt::print(stderr, "{}{}{}\n", printable(cause), cause.ends_with('.') || cause.ends_with('?') ? "" : ".",
               submitted ? "" : " Job not submitted.");
    return 255;
  }
}

}  // namespace gpuq::lsf
