#pragma once

#include "md/engine.h"

namespace gpuq::md::namd {

bool recognises(const Words& command, const Path& folder);

}  // namespace gpuq::md::namd
