#include "dialect/submit.h"

#include <unistd.h>

#include <array>

#include "backend/choice.h"
#include "cli/commands.h"
#include "cli/job_text.h"
#include "cli/json_output.h"
#include "cli/usage.h"
#include "dialect/translate.h"
#include "os/environment.h"
#include "os/file.h"
#include "syntax/amounts.h"
#include "syntax/card_share.h"
#include "syntax/pasted_words.h"
#include "syntax/terminal.h"
#include "tune/advice.h"

namespace gpuq::cli {
namespace {

constexpr Usage submit_usage{
    "submit [OPTION...] SCRIPT [ARG...]\n       gpuq submit [OPTION...] [--] COMMAND...",
    "Queues a job and prints its number. A script, which may also come on standard input, is copied now;\n"
    "its #SBATCH, #BSUB and #GPUQ lines are read, and these options override them. A command runs in place.",
    "gpuq submit --gpus 1 gmx mdrun -deffnm md\ngpuq submit --gpus 2 --time 12h md.sh"};

Draft draft_from_operands(Source source, Words operands) {
  if (operands.empty() && isatty(STDIN_FILENO) != 0) fail_usage(submit_usage, "name a script or a command");
  if (operands.empty() || operands[0] == "-") {
    if (!operands.empty()) source.arguments.assign(operands.begin() + 1, operands.end());
    source.script = read_script_from_stdin();
    return translate_script(std::move(source));
  }
  auto& first = operands[0];
  if (auto script = script_named(first)) {
    source.script = std::move(*script);
    source.arguments.assign(operands.begin() + 1, operands.end());
    return translate_script(std::move(source));
  }
  // Like a script, a program in this folder is found by its bare name, and wherever the job is to run.
  const auto folder = source.overrides.folder.value_or(".");
  if (!os::find_program(first, os::variable("PATH").value_or(""), folder) &&
      os::find_program(first, "", ".")) {
    first = std::filesystem::absolute(first);
  }
  source.arguments = std::move(operands);
  return translate_command(source);
}

Draft tuned_draft(Source source, const Words& command, tune::Goal goal) {
  if (command.empty()) fail_usage(submit_usage, "name the command that was tuned");
  auto& options = source.overrides;
  if (options.gpus || options.cpus || options.gpu_type || options.nodes)
    fail("--tuned chooses the GPUs and CPUs. Leave out --gpus, --gpu-type, --cpus and --nodes.");
  if (options.folder)
    fail("--tuned looks for the inputs in this folder. Go there, instead of giving --chdir.");
  const auto advice = tune::advice_for(*open_backend(), command, goal);
  source.script.text = advice.script;
  source.remarks.notices = advice.notices;
  if (!options.name) options.name = advice.name;
  if (!options.output && !options.array) options.output = OutputFile{"gpuq-{id}.out"};
  auto draft = translate_script(std::move(source));
  draft.submission.spec.command = as_label(shell_join(command));
  return draft;
}

Receipt submit_draft(Backend& backend, const Draft& draft) {
  if (!draft.too_wide.empty()) fail("{}", draft.too_wide);
  try {
    return send_draft(backend, draft);
  } catch (const MisfitError& error) {
    constexpr std::array option_for_part{"gpus", "gpu-type", "gpu-memory", "links",
                                         "cpus", "memory",   "time",       "queue"};
    const auto& [part, cause, fits] = error.misfit;
    if (fits.empty() || static_cast<std::size_t>(part) >= option_for_part.size()) throw;
    fail("{}. Override it with --{}={}.", cause, option_for_part.at(static_cast<std::size_t>(part)),
         shell_quote(fits));
  }
}

void describe_submission(JobId id, const Submission& submission) {
  const auto& spec = submission.spec;
  auto asked = spec.request.gpus > 0 ? gpus_asked_text(spec.request) : "no GPU (--gpus asks for one)";
  if (spec.request.cpus) asked += ", " + count_of(*spec.request.cpus, "CPU");
  if (spec.time_limit) asked += ", at most " + format_duration(*spec.time_limit);
  const Path output = output_path(spec.output, {.id = id, .host = os::host_name(), .spec = spec});
  fmt::print(stderr, "Job {} is {}: {}. Output goes to {}\n", id, submission.hold ? "held" : "queued", asked,
             printable(output.lexically_proximate(std::filesystem::current_path()).native()));
}

}  // namespace

int submit(const Words& words) {
  Source source;
  bool wait = false;
  bool json = false;
  std::optional<tune::Goal> goal;
  auto options = job_option_table(source.overrides);
  options.push_back(
      {"tuned", 0, "[=GOAL]", "run the command as `gpuq tune` advised: fastest (default) or sampling",
       [&](const std::string& value) { goal = tune::parse_goal(value.empty() ? "fastest" : value); }});
  options.push_back(flag("wait", 0, "wait for the job, and exit with its status", wait));
  options.push_back(json_flag(json));
  const auto restored = restore_options(options, words);
  source.remarks.repaired = restored != words;
  source.remarks.for_cluster = uses_slurm();
  const auto operands = parse_arguments(submit_usage, options, restored, Operands::EndOptions);
  const auto option_count = restored.size() - operands.size();
  const bool in_place = option_count > 0 && restored[option_count - 1] == "--";
  if (in_place && operands.empty()) fail_usage(submit_usage, "name a command after --");

  const auto draft = [&] {
    if (goal) return tuned_draft(source, operands, *goal);
    if (!in_place) return draft_from_operands(source, operands);
    source.arguments = operands;
    return translate_command(source);
  }();
  if (!json) tell_all("gpuq", "notice", draft.notices);
  if (!json) tell_all("gpuq", "warning", draft.warnings);
  const auto backend = open_backend();
  const auto receipt = submit_draft(*backend, draft);
  if (draft.submission.trial) {
    tell("gpuq", "notice", "the job would be accepted; the script has --test-only, so it was not submitted");
    return 0;
  }
  if (json) {
    auto notices = all_remarks(draft);
    notices.insert(notices.end(), receipt.notices.begin(), receipt.notices.end());
    print_json({{"id", format_as(receipt.id)}, {"notices", notices}});
  } else {
    tell_all("gpuq", "notice", receipt.notices);
    if (isatty(STDERR_FILENO) != 0) describe_submission(receipt.id, draft.submission);
    fmt::print("{}\n", receipt.id);
  }
  if (!wait && !draft.wait) return 0;
  flush_stdout();
  const auto job = backend->wait(receipt.id);
  if (!json && job.state != JobState::Completed) fmt::print(stderr, "{}\n", printable(ending_sentence(job)));
  return exit_status(*job.outcome);
}

}  // namespace gpuq::cli
