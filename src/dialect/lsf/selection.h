#pragma once

// The expressions of select[]. They reserve nothing, and with one machine they can only rule it out.

#include <optional>
#include <set>
#include <string>

#include "config/lsf_settings.h"
#include "dialect/lsf/scanner.h"

namespace gpuq::lsf {

struct HostFacts {
  std::string name{};
  int cpus = 0;
  int gpus = 0;
  Bytes memory = 0;
};

struct Verdict {
  std::optional<bool> holds{};  // Absent if it turns on what gpuq does not know.
  std::set<std::string> unknown_names{};
  bool is_about_gpus = false;
};

// Reads one expression, as far as it goes, and judges the host by it.
Verdict judge_selection(Scanner& scanner, const HostFacts& host, const LsfSettings& site);

}  // namespace gpuq::lsf
