#pragma once

// The three commands that submit jobs, and how they fail.

#include <functional>
#include <string_view>

#include "os/error.h"

namespace gpuq::slurm {

enum class Command { Sbatch, Srun, Salloc };

// A set of commands has a bit for each.
using CommandSet = unsigned;

constexpr CommandSet only(Command command) {
  return 1U << static_cast<unsigned>(command);
}

constexpr bool includes(CommandSet several, Command one) {
  return (several & only(one)) != 0;
}

std::string_view name_of(Command command);

// A mistake for which Slurm's commands exit with 255 instead of 1.
class SyntaxError : public Error {
 public:
  using Error::Error;
};

// One that getopt finds, which Slurm prints without "error:".
class UsageError : public SyntaxError {
 public:
  using SyntaxError::SyntaxError;
};

// What Slurm's controller would have turned down. The message starts with Slurm's words for it.
class Rejection : public Error {
 public:
  using Error::Error;
};

// Gives the status of `body`, or reports its failure with the command's words and exit status.
int run_as(Command command, const std::function<int()>& body);

}  // namespace gpuq::slurm
