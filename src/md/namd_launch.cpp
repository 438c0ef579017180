#include "md/command.h"
#include "md/namd.h"

namespace gpuq::md::namd {

bool recognises(const Words& command, const Path& /*folder*/) {
  return is_build_of(command, "namd2") || is_build_of(command, "namd3") || program_name(command) == "namd";
}

}  // namespace gpuq::md::namd
