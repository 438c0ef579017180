#pragma once

#include "md/engine.h"

namespace gpuq::md::namd {

// A feature of builds that talk through the network, whose processes charmrun starts.
inline constexpr std::string_view needs_charmrun = "charmrun";
// And of those that are always one process.
inline constexpr std::string_view multicore = "multicore";

bool recognises(const Words& command, const Path& folder);
void read_build(std::string_view answer, Build& build);
std::optional<std::string> read_input(const Subject& subject);
LaunchPlan plan(const Subject& subject, const Seat& seat);

}  // namespace gpuq::md::namd
