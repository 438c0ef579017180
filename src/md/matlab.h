#pragma once

#include "md/engine.h"

namespace gpuq::md::matlab {

bool recognises(const Words& command, const Path& folder);

}  // namespace gpuq::md::matlab
