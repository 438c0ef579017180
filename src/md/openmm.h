#pragma once

#include "md/engine.h"

namespace gpuq::md::openmm {

bool recognises(const Words& command, const Path& folder);
std::optional<std::string> read_input(const Subject& subject);
LaunchPlan plan(const Subject& subject, const Seat& seat);

}  // namespace gpuq::md::openmm
