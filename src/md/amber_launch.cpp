#include "md/amber.h"
#include "md/command.h"

namespace gpuq::md::amber {

bool recognises(const Words& command, const Path& /*folder*/) {
  return is_build_of(command, "pmemd") || is_build_of(command, "sander");
}

}  // namespace gpuq::md::amber
