#pragma once

#include "md/engine.h"

namespace gpuq::md::amber {

bool recognises(const Words& command, const Path& folder);

}  // namespace gpuq::md::amber
