#pragma once

#include <string_view>

#include "syntax/text.h"

namespace gpuq {

// The command that runs a script. The `#!` line is read here, as the kernel would read it, so that the state
// folder may be mounted noexec.
Words interpreter_of(std::string_view script);

}  // namespace gpuq
