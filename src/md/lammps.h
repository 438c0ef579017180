#pragma once

#include "md/engine.h"

namespace gpuq::md::lammps {

bool recognises(const Words& command, const Path& folder);

}  // namespace gpuq::md::lammps
