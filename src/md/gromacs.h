#pragma once

#include "md/engine.h"

namespace gpuq::md::gromacs {

bool recognises(const Words& command, const Path& folder);

}  // namespace gpuq::md::gromacs
