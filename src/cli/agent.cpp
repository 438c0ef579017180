#include "node/agent.h"

#include "cli/commands.h"
#include "cli/usage.h"
#include "dialect/interactive.h"

namespace gpuq::cli {

int agent(const Words& words) {
  constexpr Usage usage{
      .synopsis = "agent [--console [--terminal]] FOLDER",
      .about = "Runs the job in FOLDER on the node that a real Slurm has given it, and samples it.",
      .examples = "GPUQ_BACKEND=slurm gpuq submit hostname",
  };
  bool console = false;
  bool terminal = false;
  const auto operands =
      parse_arguments(usage,
                      {flag("console", 0, "instead, lend an interactive job this step's streams", console),
                       flag("terminal", 0, "they are a terminal", terminal)},
                      words);
  if (operands.size() != 1) fail_usage(usage, "agent is for Slurm to run");
  if (!console) return node::run_agent(operands[0]);
  lend_console(operands[0], terminal);
  return 0;
}

}  // namespace gpuq::cli
