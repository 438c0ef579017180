#include "dialect/slurm/command.h"

#include <cstdio>

#include "syntax/terminal.h"
#include "syntax/text.h"

namespace gpuq::slurm {
namespace {

std::string_view rejection_heading(Command command) {
  if (command == Command::Sbatch) return "Batch job submission failed";
  return command == Command::Srun ? "Unable to allocate resources" : "Job submit/allocate failed";
}

}  // namespace

std::string_view name_of(Command command) {
  if (command == Command::Sbatch) return "sbatch";
  return command == Command::Srun ? "srun" : "salloc";
}

int run_as(Command command, const std::function<int()>& body) {
  const auto name = name_of(command);
  try {
    return body();
  } catch (const UsageError& error) {
    const auto text =
        fmt::format("{0}: {1}\nTry \"{0} --help\" for more information\n", name, printable(error.what()));
    std::fputs(text.c_str(), stderr);
    return 255;
  } catch (const SyntaxError& error) {
    tell(name, "error", error.what());
    return 255;
  } catch (const Rejection& error) {
    tell(name, "error", fmt::format("{}: {}", rejection_heading(command), error.what()));
  } catch (const std::exception& error) {
    tell(name, "error", error.what());
  }
  return 1;
}

}  // namespace gpuq::slurm
