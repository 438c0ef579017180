#pragma once

#include "md/engine.h"

namespace gpuq::md::amber {

bool recognises(const Words& command, const Path& folder);
void read_build(std::string_view answer, Build& build);
LaunchPlan plan(const Subject& subject, const Seat& seat);

}  // namespace gpuq::md::amber
