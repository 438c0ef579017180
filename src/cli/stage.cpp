#include "launch/stage.h"

#include <unistd.h>

#include "cli/commands.h"
#include "cli/usage.h"
#include "os/error.h"
#include "os/spawn.h"

namespace gpuq::cli {
namespace {

constexpr Usage stage_usage{
    .synopsis = "stage COMMAND...",
    .about =
        "Runs a command as it is written. In a job with --continue, later segments pass over it once it has\n"
        "succeeded, and resume it if it is a GROMACS or Amber run.",
    .examples = "gpuq stage ./build-system.sh\ngpuq stage mpirun -np 4 gmx_mpi mdrun -deffnm md",
};

}  // namespace

int stage(const Words& words) {
  auto command = parse_arguments(stage_usage, {}, words, Operands::EndOptions);
  if (command.empty()) fail_usage(stage_usage, "name the command to run");
  command = launch::enter_stage(std::move(command));
  execvp(command.front().c_str(), os::c_strings(command).data());
  fail_errno("cannot run {}", command.front());
}

}  // namespace gpuq::cli
