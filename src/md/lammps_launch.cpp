#include "md/command.h"
#include "md/lammps.h"

namespace gpuq::md::lammps {

bool recognises(const Words& command, const Path& /*folder*/) {
  return is_build_of(command, "lmp") || program_name(command) == "lammps";
}

}  // namespace gpuq::md::lammps
