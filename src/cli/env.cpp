#include "cli/commands.h"
#include "cli/usage.h"
#include "dialect/command_links.h"
#include "os/error.h"

namespace gpuq::cli {
namespace {

constexpr Usage env_usage{
    "env",
    "Prints shell code that puts gpuq's sbatch, srun, squeue, bsub and the rest on PATH. They have a folder\n"
    "of their own, so that they hide a real Slurm or LSF only when you ask.",
    "eval \"$(gpuq env)\""};

}  // namespace

int env(const Words& words) {
  if (!parse_arguments(env_usage, {}, words).empty()) fail_usage(env_usage, "env takes no arguments");
  const auto links = links_folder();
  if (!links_are_installed()) {
    fail(
        "{} holds no links to this program. "
        "Make them with `gpuq install {} all`, or type `gpuq sbatch` and `gpuq bsub` instead.",
        links.native(), shell_quote(links.native()));
  }
  fmt::print("case \":$PATH:\" in *:{0}:*) ;; *) export PATH={0}:\"$PATH\" ;; esac\n",
             shell_quote(links.native()));
  return 0;
}

}  // namespace gpuq::cli
