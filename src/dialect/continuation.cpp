#include "dialect/continuation.h"

#include <fmt/format.h>

#include <algorithm>

#include "md/asking.h"
#include "md/command.h"
#include "md/gromacs_resumer.h"
#include "md/phrases.h"
#include "os/error.h"
#include "stages/amber_preview.h"
#include "stages/script_stages.h"
#include "syntax/amounts.h"
#include "syntax/slurm_options.h"

namespace gpuq {
namespace {

using StageKind = stages::ScriptStage::Kind;

constexpr const char* advice_for_other_programs =
    "name the file that it saves its state in with --continue-file, "
    "and give --continue-signal and --continue-with";

void refuse_rivals_of_continuation(const JobSpec& spec) {
  const SlurmOptions passed(spec.cluster.slurm_options);
  if (spec.rerun == Rerun::Never || passed.has({"no-requeue"}))
    fail(
        "--continue requeues the job, which --no-requeue forbids, "
        "as does an interactive job. Give one of them.");
  if (spec.time_warning || passed.has({"signal"}))
    fail(
        "--continue signals the job before its time limit, "
        "so it cannot go with --signal or -wa. Give one of them.");
  const auto& wishes = *spec.continuation;
  if (wishes.signal != 0 && wishes.checkpoint.empty())
    fail(
        "--continue-signal and --continue-with need --continue-file, "
        "by which gpuq knows that there is progress");
  if (wishes.lead == Seconds(0)) fail("--continue-lead=0 leaves a program no time to save its state");
  if (wishes.lead && spec.time_limit && wishes.lead >= spec.time_limit) {
    fail("--continue-lead={} leaves nothing of the time limit of {}", format_duration(*wishes.lead),
         format_duration(*spec.time_limit));
  }
}

// In a program in another language, or in a file that the job names.
bool calls_gpuq_elsewhere(const Submission& submission) {
  constexpr std::size_t most_files = 200;
  const auto calls = [](std::string_view text) {
    return md::mentions(text, {"gpuq"}) && md::mentions(text, {"launch", "stage", "farm"});
  };
  const auto& script = submission.payload.script;
  if (!stages::is_shell_script(script) && calls(script)) return true;
  const auto text = script + ' ' + shell_join(submission.payload.arguments);
  auto words = md::words_in(text);
  words.resize(std::min(words.size(), most_files));
  return std::ranges::any_of(words, [&](std::string_view word) {
    const auto file = Path(submission.spec.folder) / word;
    const auto start = md::read_start_of(file);
    return start && !md::is_compiled(file) && calls(*start);
  });
}

// The stage checks again when the script comes to it, since variables may hold more flags.
void refuse_mdrun_without_checkpoints(const Words& words, const std::string& place) {
  const bool is_mdrun = std::ranges::any_of(
      words, [](const std::string& word) { return word == "-deffnm" || md::is_build_of({word}, "mdrun"); });
  if (!is_mdrun || md::has_flag(words, {"-rerun"})) return;
  try {
    md::gromacs::refuse_flags_against_checkpoints(words);
  } catch (const Error& error) {
    fail("{}{}", place, error.what());
  }
}

// The shell empties that file before gpuq can pass the stage over.
bool redirects_over_a_file(const Words& words) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto arrow = word->find_first_not_of("12&");
    if (arrow == std::string::npos || (*word)[arrow] != '>') continue;
    auto target = word->substr(arrow + 1);
    if (target.starts_with('>') || target == "&1" || target == "&2") continue;
    if (target.starts_with('&')) target.erase(0, 1);
    if (target.empty() && word + 1 != words.end()) target = word[1];
    if (!target.starts_with("/dev/")) return true;
  }
  return false;
}

void check_stages(Draft& draft, const Script& script) {
  const auto& payload = draft.submission.payload;
  std::vector<stages::ScriptStage> found;
  if (stages::is_shell_script(script.text))
    found = script.text.empty() ? stages::stages_in(payload.arguments) : stages::stages_in(script.text);
  bool has_run = false;
  std::optional<std::string> first_redirection;
  for (const auto& stage : found) {
    const auto place = script.text.empty() ? "" : script.place(stage.line) + ": ";
    if (stage.kind == StageKind::Foreign)
      fail("{}gpuq cannot continue {} by itself: {}", place, stage.program, advice_for_other_programs);
    if (stage.kind == StageKind::Hidden) {
      fail("{}gpuq cannot continue a run behind {}. Start it without, or {}", place, stage.program,
           advice_for_other_programs);
    }
    refuse_mdrun_without_checkpoints(stage.words, place);
    if (!first_redirection && redirects_over_a_file(stage.words)) first_redirection = place;
    has_run |= stage.kind != StageKind::Preparation;
  }
  if (const auto refusal = found.empty() ? std::nullopt : stages::foreseen_amber_refusal(draft.submission))
    fail("{}{}", script.text.empty() ? "" : script.place(refusal->line) + ": ", refusal->cause);
  if (!has_run && !calls_gpuq_elsewhere(draft.submission)) {
    fail(
        "--continue finds no GROMACS or Amber run in the job. "
        "If a script of its own starts one, put `gpuq stage` in front of it there. For another program, {}",
        advice_for_other_programs);
  }
  if (first_redirection) {
    draft.notices.push_back(
        *first_redirection +
        "`>` empties its file in each segment, even if the stage is passed over; write `>>`, "
        "or `gpuq stage sh -c 'COMMAND >FILE'`");
  }
  if (!script.text.empty()) {
    draft.notices.emplace_back(
        "each segment runs the script from its top, but passes over finished MD runs and GROMACS's preparing "
        "tools; put `gpuq stage` in front of any other command that must run only once");
  }
}

}  // namespace

void settle_continuation(Draft& draft, const Script& script) {
  auto& spec = draft.submission.spec;
  if (!spec.continuation) return;
  refuse_rivals_of_continuation(spec);
  if (spec.continuation->signal == 0) check_stages(draft, script);
  spec.rerun = Rerun::IfInterrupted;
  if (spec.mail) spec.mail->requeue = false;
  if (!spec.time_limit) {
    draft.notices.emplace_back(
        "the job has no time limit, "
        "so unless its queue gives it one, --continue acts only at requeues and reboots");
  }
}

}  // namespace gpuq
