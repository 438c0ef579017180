#pragma once

// Reads Slurm's options from a command line, from variables and from #SBATCH lines.

#include <vector>

#include "dialect/slurm/option_table.h"

namespace gpuq::slurm {

struct Setting {
  const OptionRow* option;
  std::string value;
  std::string variable{};  // The one that it came from, if any.
};
using Settings = std::vector<Setting>;

// How one of the three commands was called.
struct Invocation {
  Command command = Command::Sbatch;
  Settings settings{};  // The variables' and then the command line's.
  Job job{};            // What they come to.
  Words operands{};
  Remarks remarks{};
  std::string line{};  // As it was typed.
};

// Takes the words after the command's name.
Invocation read_invocation(Command command, const Words& words);

// Prints the help, under `introduction`, or the version. False if neither was asked for.
bool answer_help_or_version(const Invocation& invocation, std::string_view introduction,
                            std::string_view example);

// The job that the script's #SBATCH lines describe.
Job read_directives(const Script& script, Remarks& remarks);

// The job with these settings on top.
Job with_settings(Job job, const Settings& settings, Remarks& remarks);

}  // namespace gpuq::slurm
