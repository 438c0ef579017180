#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "syntax/options.h"

namespace gpuq::cli {

struct Usage {
  std::string_view synopsis;  // "logs [OPTION...] JOB"
  std::string_view about;
  std::string_view examples;  // Command lines, one to a line.
};

// What a command answers to --help. It throws this, so that it can be shown, or made into a man page, or
// used to complete a word.
struct Help : std::exception {
  struct Entry {
    std::string name;
    char letter;
    std::string value;
    std::string help;
  };

  std::string synopsis;
  std::string about;
  std::string examples;
  std::vector<Entry> options;
  Operands operands = Operands::Anywhere;
};

void print_help(const Help& help);

// Applies a command's options, adding --help, and gives its operands.
Words parse_arguments(const Usage& usage, Options options, const Words& words,
                      Operands operands = Operands::Anywhere);

// Fails with `complaint` and the command's synopsis.
[[noreturn]] void fail_usage(const Usage& usage, std::string_view complaint);

// The --json option of every command that prints data.
Option json_flag(bool& target);

}  // namespace gpuq::cli
