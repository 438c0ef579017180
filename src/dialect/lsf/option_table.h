#pragma once

// The options of bsub. Each is a whole word after one dash.

#include <span>
#include <string>
#include <string_view>

#include "dialect/lsf/job.h"
#include "dialect/support.h"

namespace gpuq::lsf {

struct OptionRow {
  std::string_view name;
  std::string_view value;  // What the help calls its value; empty for a flag.
  Support support;
  std::string_view text;  // The help if it works, or else the reason.
  void (*set)(Job& job, const std::string& value, Reading reading) = nullptr;
};

std::span<const OptionRow> option_table();

}  // namespace gpuq::lsf
