#include "md/command.h"
#include "md/gromacs.h"

namespace gpuq::md::gromacs {

bool recognises(const Words& command, const Path& /*folder*/) {
  return is_build_of(command, "mdrun") || (is_build_of(command, "gmx") && has_flag(command, {"mdrun"}));
}

}  // namespace gpuq::md::gromacs
