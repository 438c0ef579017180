#include "md/replicas.h"

#include <algorithm>
#include <array>

#include "syntax/text.h"

namespace gpuq::md {

bool runs_replicas(std::string_view commands) {
  // Of GROMACS, Amber, NAMD and LAMMPS.
  constexpr auto flags = std::to_array<std::string_view>(
      {"-multidir", "-multi", "-replex", "-groupfile", "+replicas", "-partition"});
  for (const auto line : split(commands, '\n')) {
    for (const auto word : split(trim(line), ' ')) {
      if (word.starts_with('#')) break;
      if (std::ranges::count(flags, trim(word)) > 0) return true;
    }
  }
  return false;
}

}  // namespace gpuq::md
