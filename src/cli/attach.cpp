#include "cli/commands.h"
#include "cli/usage.h"
#include "step/tether.h"

namespace gpuq::cli {

int attach(const Words& words) {
  constexpr Usage usage{
      .synopsis = "attach [--terminal] -- SOCKET COMMAND...",
      .about =
          "Runs an interactive job's command on the streams of the srun or salloc that listens at SOCKET.",
      .examples = "salloc --gres=gpu:1",
  };
  bool terminal = false;
  const auto operands =
      parse_arguments(usage, {flag("terminal", 0, "the command controls the terminal", terminal)}, words);
  if (operands.size() < 2) fail_usage(usage, "attach is for an interactive job to run");
  return step::attach(operands[0], {operands.begin() + 1, operands.end()}, terminal);
}

}  // namespace gpuq::cli
