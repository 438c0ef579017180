#pragma once

// Tables of GNU-style options, read by getopt_long: `-g2`, `--gpus 2`, `--gpus=2`, and any unique prefix.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/text.h"

namespace gpuq {

struct Option {
  std::string_view name;   // Without dashes.
  char letter;             // Or 0.
  std::string_view value;  // What the help calls its value; empty for a flag, "[=X]" if it may be left out.
  std::string_view help;
  std::function<void(const std::string& value)> apply;

  bool needs_value() const { return !value.empty() && !value.starts_with("[="); }
};
using Options = std::vector<Option>;

// An option without a value that sets `target`.
Option flag(std::string_view name, char letter, std::string_view help, bool& target);

enum class Operands {
  Anywhere,
  EndOptions,  // From the first operand on, the words belong to the user's own program.
};

// Applies the options in order and gives the operands. A failure names the option.
Words parse_options(const Options& options, const Words& words, Operands operands);

// The lines of a help text.
std::string describe_options(const Options& options);

}  // namespace gpuq
