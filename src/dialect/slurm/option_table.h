#pragma once

// Every option of Slurm's submit commands, so that prefixes resolve as they do in Slurm.

#include <span>
#include <string_view>

#include "dialect/slurm/command.h"
#include "dialect/slurm/option_values.h"
#include "dialect/support.h"

namespace gpuq::slurm {

// An option that differs between the commands has a row for each.
struct OptionRow {
  std::string_view name;
  char letter;
  std::string_view value;  // As in gpuq::Option.
  CommandSet commands;
  Support support;
  std::string_view text;                                      // The help if it works, or else the reason.
  void (*set)(Job& job, const Argument& argument) = nullptr;  // Even a noticed one may leave a label.
};

std::span<const OptionRow> option_table();

}  // namespace gpuq::slurm
