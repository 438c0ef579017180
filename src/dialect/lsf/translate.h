#pragma once

#include "dialect/lsf/options.h"

namespace gpuq::lsf {

struct Translation {
  Draft draft{};
  Interaction interaction = Interaction::None;
};

// The script's #BSUB lines, then its #GPUQ lines, then the command line: the later wins.
Translation translate(Source source, const GivenOptions& command_line, const LsfSettings& site);

// The same with `directives` in place of the #BSUB lines.
Translation translate(Source source, const GivenOptions& directives, const GivenOptions& command_line,
                      const LsfSettings& site);

// The same for `gpuq submit`, which runs nothing interactively.
Draft translate_batch(Source source);

}  // namespace gpuq::lsf
