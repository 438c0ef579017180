#pragma once

// Every option of Slurm's submit commands, so that prefixes resolve as they do in Slurm.

#include <span>
#include <string>
#include <string_view>

#include "dialect/slurm/job.h"
#include "dialect/support.h"

namespace gpuq::slurm {

// A mistake for which Slurm's commands exit with 255 instead of 1.
class SyntaxError : public Error {
 public:
  using Error::Error;
};

struct Argument {
  std::string_view option;
  std::string value;
};

struct OptionRow {
  std::string_view name;
  char letter;
  std::string_view value;  // As in gpuq::Option.
  Support support;
  std::string_view text;  // The help if it works, or else the reason.
  void (*set)(Job& job, const Argument& argument) = nullptr;
};

std::span<const OptionRow> option_table();

}  // namespace gpuq::slurm
