#include "dialect/slurm/salloc.h"

#include <unistd.h>

#include "dialect/slurm/allocation.h"
#include "os/environment.h"
#include "step/console.h"

namespace gpuq::slurm {
namespace {

constexpr std::string_view salloc_introduction =
    "Usage: salloc [OPTION...] [COMMAND [ARG...]]\n\n"
    "Waits for a job's GPUs and CPUs, and runs COMMAND, or your shell, on them. The job ends when that does.";

int run_salloc(const Words& words) {
  const auto call = read_invocation(Command::Salloc, words);
  if (answer_help_or_version(call, salloc_introduction, "salloc --gres=gpu:2 --ntasks=2 --time=30")) return 0;

  const auto program =
      call.operands.empty() ? Words{os::variable("SHELL").value_or("/bin/sh")} : call.operands;
  // A terminal would swallow the redirection of either stream.
  const bool terminal = step::has_the_terminal() && isatty(STDOUT_FILENO) != 0 && isatty(STDERR_FILENO) != 0;
  auto translation = translate_program(call, program);
  if (call.operands.empty() && !call.job.name) translation.draft.submission.spec.name = "interactive";
  return run_allocation(call.command, std::move(translation),
                        terminal ? Terminal::ForCommand : Terminal::None);
}

}  // namespace

int salloc(const Words& words) {
  return run_as(Command::Salloc, [&] { return run_salloc(words); });
}

}  // namespace gpuq::slurm
