#pragma once

#include "step/charge.h"

namespace gpuq::step {

// The body of the process that starts a step's tasks and is their subreaper. It keeps the step's mark, and
// returns the step's exit status only when none of their processes is left.
//
// Each byte on `line` is a signal that the user sent. When `line` closes, the step is ended.
int shepherd(const Charge& charge, os::Fd line);

}  // namespace gpuq::step
