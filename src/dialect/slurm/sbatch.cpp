#include "dialect/slurm/sbatch.h"

#include <unistd.h>

#include "backend/backend.h"
#include "dialect/slurm/translate.h"
#include "dialect/submit.h"
#include "os/environment.h"
#include "syntax/terminal.h"

namespace gpuq::slurm {
namespace {

void print_sbatch_help() {
  fmt::print(
      "Usage: sbatch [OPTION...] [SCRIPT [ARG...]]\n\n"
      "Submits a Slurm script to gpuq. Without SCRIPT, it is read from standard input.\n"
      "Slurm's other options are accepted with a notice, or refused with the reason.\n\n"
      "Options:\n{}\nExample:\n  sbatch --gres=gpu:1 --time=12:00:00 md.sh\n",
      describe_working_options());
}

Script batch_script(const Job& typed, const Words& operands) {
  if (typed.wrap && !operands.empty()) fail("Script arguments not permitted with --wrap option");
  if (typed.wrap) return make_script("", fmt::format("#!/bin/sh\n{}\n", *typed.wrap));
  if (!operands.empty() && access(operands[0].c_str(), R_OK) != 0)
    fail_errno("Unable to open file {}", operands[0]);
  auto script = operands.empty() ? read_script_from_stdin() : read_script(operands[0]);
  if (trim(script.text).empty()) fail("Batch script is empty!");
  if (!script.text.starts_with("#!")) {
    fail(
        "This does not look like a batch script. Its first line must name an interpreter, such as "
        "#!/bin/bash");
  }
  return script;
}

void notice_input_variables(Remarks& remarks) {
  for (const auto& [name, value] : os::current_environment()) {
    if (name.starts_with("SBATCH_"))
      remarks.notice(fmt::format("{} is not read; give it as an option", name));
  }
}

Receipt submit_batch_job(Backend& backend, const Translation& translation) {
  const auto& draft = translation.draft;
  try {
    if (!draft.too_wide.empty()) fail("Requested node configuration is not available: {}", draft.too_wide);
    return backend.submit(draft.submission);
  } catch (const MisfitError& error) {
    fail("Batch job submission failed: {}", explain_misfit(error.misfit, translation));
  } catch (const Error& error) {
    fail("Batch job submission failed: {}", error.what());
  }
}

int run_sbatch(const Words& words) {
  Source source;
  const auto [settings, operands] = read_command_line(words, source.remarks);
  const auto typed = with_settings({}, settings, source.remarks);
  if (typed.help) print_sbatch_help();
  if (typed.version) fmt::print("gpuq {}\n", GPUQ_VERSION);
  if (typed.help || typed.version) return 0;

  source.script = batch_script(typed, operands);
  if (!operands.empty()) source.arguments.assign(operands.begin() + 1, operands.end());
  notice_input_variables(source.remarks);
  const auto translation = translate(std::move(source), settings);
  const auto& [job, shape, draft] = translation;
  if (!job.quiet) tell_all("sbatch", "notice", draft.notices);
  tell_all("sbatch", "warning", draft.warnings);

  const auto backend = open_backend();
  const auto receipt = submit_batch_job(*backend, translation);
  if (!job.quiet) tell_all("sbatch", "notice", receipt.notices);
  if (job.parsable || !job.quiet)
    fmt::print("{}{}\n", job.parsable ? "" : "Submitted batch job ", receipt.id);
  if (!draft.wait) return 0;
  const auto outcome = await_outcome(*backend, receipt.id);
  return outcome.signal ? 1 : exit_status(outcome);
}

}  // namespace

int sbatch(const Words& words) {
  try {
    return run_sbatch(words);
  } catch (const SyntaxError& error) {
    tell("sbatch", "error", error.what());
    return 255;
  } catch (const std::exception& error) {
    tell("sbatch", "error", error.what());
    return 1;
  }
}

}  // namespace gpuq::slurm
