#pragma once

// `module`, of Lmod or Environment Modules, is a shell function that reaches a job through its environment.

#include <string_view>

#include "dialect/draft.h"

namespace gpuq {

// Whether a login sets this variable so that `module` works. Those that record what is loaded do not count.
bool sets_up_modules(std::string_view variable);

// Only bash inherits functions. Clusters' /bin/sh is mostly bash, so their sh scripts and --wrap lines call
// `module` freely. Where it is not, this gives such a script to bash, with a notice.
void let_script_use_modules(Payload& payload, Remarks& remarks);

}  // namespace gpuq
