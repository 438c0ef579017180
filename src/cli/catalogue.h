#pragma once

// All that the program says about its commands, from which man pages and completions are made.

#include <optional>
#include <span>
#include <string_view>

#include "cli/install.h"
#include "cli/usage.h"

namespace gpuq::cli {

struct Command {
  std::string_view name;
  int (*run)(const Words&);
  std::string_view summary;     // Without one, the help names it only in its family's line.
  Family family = Family::Own;  // Any other's commands can be called through links.

  bool is_internal() const { return summary.empty() && family == Family::Own; }

  // Nothing for another scheduler's command, which has that scheduler's ways.
  std::optional<Help> help() const;
};
using Commands = std::span<const Command>;

// `gpuq complete`, which the shells' completion scripts call.
int complete(const Words& words, Commands commands);

// `gpuq write-files`, which an installation calls.
int write_files(const Words& words, Commands commands);

}  // namespace gpuq::cli
