#include "dialect/slurm/sbatch.h"

#include <unistd.h>

#include "dialect/slurm/submission.h"
#include "dialect/submit.h"

namespace gpuq::slurm {
namespace {

constexpr std::string_view sbatch_introduction =
    "Usage: sbatch [OPTION...] [SCRIPT [ARG...]]\n\n"
    "Submits a Slurm script to gpuq. Without SCRIPT, it is read from standard input.";

Script batch_script(const Job& typed, const Words& operands) {
  if (typed.wrap && !operands.empty()) fail("Script arguments not permitted with --wrap option");
  if (typed.wrap) return make_script("", fmt::format("#!/bin/sh\n{}\n", *typed.wrap));
  // /dev/stdin cannot be opened again if it is a socket, or another user's pipe.
  const bool from_stdin = operands.empty() || operands[0] == "/dev/stdin";
  if (!from_stdin && access(operands[0].c_str(), R_OK) != 0)
    fail_errno("Unable to open file {}", operands[0]);
  auto script = from_stdin ? read_script_from_stdin() : read_script(operands[0]);
  if (!operands.empty()) script.path = operands[0];
  if (trim(script.text).empty()) fail("Batch script is empty!");
  if (!script.text.starts_with("#!") && trim(script.text).starts_with("#!")) {
    fail("This does not look like a batch script. Remove the blank lines or spaces before its #! line.");
  }
  if (!script.text.starts_with("#!")) {
    fail(
        "This does not look like a batch script. "
        "Its first line must name an interpreter, such as #!/bin/bash");
  }
  return script;
}

int run_sbatch(const Words& words) {
  const auto call = read_invocation(Command::Sbatch, words);
  if (answer_help_or_version(call, sbatch_introduction, "sbatch --gres=gpu:1 --time=12:00:00 md.sh"))
    return 0;

  Source source{.script = batch_script(call.job, call.operands), .remarks = call.remarks};
  if (!call.operands.empty()) source.arguments.assign(call.operands.begin() + 1, call.operands.end());
  const auto translation = translate(std::move(source), call);
  const auto& job = translation.job;
  const auto backend = open_backend();
  if (job.test_only) return try_job(call.command, *backend, translation);

  const auto id = submit_job(call.command, *backend, translation).id;
  if (job.parsable || !job.quiet) fmt::print("{}{}\n", job.parsable ? "" : "Submitted batch job ", id);
  if (!job.wait) return 0;
  const auto outcome = await_outcome(*backend, id);
  return outcome.signal ? 1 : exit_status(outcome);
}

}  // namespace

int sbatch(const Words& words) {
  return run_as(Command::Sbatch, [&] { return run_sbatch(words); });
}

}  // namespace gpuq::slurm
