#pragma once

// The tools that GPU sites wrote for LSF. They need no daemon, so they also serve a real LSF.

#include "syntax/text.h"

namespace gpuq::cli {

int gpu_info(const Words& words);
int gpu_free(const Words& words);
int elim(const Words& words);

}  // namespace gpuq::cli
