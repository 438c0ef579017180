#pragma once

#include "syntax/text.h"

namespace gpuq::lsf {

// Takes the words after the command's name and gives LSF's exit status.
int bsub(const Words& words);

}  // namespace gpuq::lsf
