#pragma once

// Rewrites a NAMD configuration, and what it sources, so that it runs on and on and stays in one folder. It
// is Tcl, of which only a plain part can be understood without running it.

#include <map>
#include <string>

#include "md/trial_files.h"

namespace gpuq::md::namd {

inline constexpr const char* first_trial_configuration = "gpuq-0.namd";

struct TrialConfiguration {
  std::map<std::string, std::string> texts{};     // By name. None sets outputTiming.
  std::map<std::string, std::string> settings{};  // The user's, with names in lower case.
  int runs = 0;
};

// Fails, naming the line, at what is unsafe or cannot be understood.
TrialConfiguration rewrite_for_trial(const std::string& file, TrialFiles& files);

}  // namespace gpuq::md::namd
