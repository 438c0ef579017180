#pragma once

#include "syntax/text.h"

namespace gpuq::lsf {

// lava.mvapich2.wrapper: the launcher, behind the variables and output that Lava GPU sites' scripts know.
int mvapich2_wrapper(const Words& words);

}  // namespace gpuq::lsf
