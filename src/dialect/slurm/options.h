#pragma once

// Reads Slurm's options from a command line and from #SBATCH lines.

#include <vector>

#include "dialect/slurm/option_table.h"

namespace gpuq::slurm {

struct Setting {
  const OptionRow* option;
  std::string value;
};
using Settings = std::vector<Setting>;

struct CommandLine {
  Settings settings{};
  Words operands{};
};

CommandLine read_command_line(const Words& words, Remarks& remarks);

// The job that the script's #SBATCH lines describe.
Job read_directives(const Script& script, Remarks& remarks);

// The job with these settings on top.
Job with_settings(Job job, const Settings& settings, Remarks& remarks);

// The lines of a help text, for the options that work.
std::string describe_working_options();

}  // namespace gpuq::slurm
