#pragma once

#include "dialect/draft.h"

namespace gpuq {

// Translates a script in whichever dialect its directives are written.
Draft translate_script(Source source);

// Translates `source.arguments`, a command that runs in place.
Draft translate_command(const Source& source);

}  // namespace gpuq
