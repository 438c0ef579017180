#pragma once

#include "md/engine.h"

namespace gpuq::md::openmm {

bool recognises(const Words& command, const Path& folder);

}  // namespace gpuq::md::openmm
