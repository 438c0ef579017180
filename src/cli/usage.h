#pragma once

#include <string_view>

#include "syntax/options.h"

namespace gpuq::cli {

struct Usage {
  std::string_view synopsis;  // "logs [OPTION...] JOB"
  std::string_view about;
  std::string_view examples;  // Command lines, one to a line.
};

// Thrown once --help has been answered, to end the command with success.
struct HelpShown : std::exception {};

// Applies a command's options, adding --help, and gives its operands.
Words parse_arguments(const Usage& usage, Options options, const Words& words,
                      Operands operands = Operands::Anywhere);

// Fails with `complaint` and the command's synopsis.
[[noreturn]] void fail_usage(const Usage& usage, std::string_view complaint);

// The --json option of every command that prints data.
Option json_flag(bool& target);

}  // namespace gpuq::cli
