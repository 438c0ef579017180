#pragma once

// Reads bsub's options from a command line and from #BSUB lines.

#include <vector>

#include "dialect/lsf/option_table.h"

namespace gpuq::lsf {

struct GivenOption {
  const OptionRow* row = nullptr;
  std::string value{};
  std::string place{};  // In a script; empty on the command line.
};
using GivenOptions = std::vector<GivenOption>;

// Adds the leading options to `options`, and gives the words after them.
Words take_options(const Words& words, GivenOptions& options, Remarks& remarks);

// Those of the script's #BSUB lines. Unlike Slurm's, they count after commands too.
GivenOptions directive_options(const Script& script, Remarks& remarks);

bool has_option(const GivenOptions& options, std::string_view name);

// An option on the command line discards all of the script's that have the same name.
Job job_from(const GivenOptions& script, const GivenOptions& command_line, Reading reading);

// The lines of a help text, for the options that work.
std::string describe_working_options();

}  // namespace gpuq::lsf
