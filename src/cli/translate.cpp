#include "cli/commands.h"
#include "cli/usage.h"
#include "config/settings_in_force.h"
#include "dialect/lsf/site.h"
#include "dialect/sbatch_script/sbatch_script.h"
#include "syntax/terminal.h"

namespace gpuq::cli {

int translate(const Words& words) {
  constexpr Usage usage{
      .synopsis = "translate SCRIPT",
      .about =
          "Prints an LSF script as a Slurm script that needs no gpuq, "
          "with a comment on whatever has no equivalent.\n"
          "#GPUQ lines are translated too. It needs no Slurm. SCRIPT may be - for standard input.",
      .examples = "gpuq translate md.bsub > md.sbatch",
  };
  const auto operands = parse_arguments(usage, {}, words);
  if (operands.size() != 1) fail_usage(usage, "name one script");

  auto settings = settings_in_force(Instance::from_environment());
  settings.lsf = lsf::site_settings();
  const auto [text, remarks] =
      as_sbatch_script(operands[0] == "-" ? read_script_from_stdin() : read_script(operands[0]), settings);
  tell_all("gpuq", "notice", remarks);
  fmt::print("{}", text);
  return 0;
}

}  // namespace gpuq::cli
