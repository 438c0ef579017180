#include "md/gromacs_input.h"

#include <algorithm>

#include "md/command.h"
#include "md/phrases.h"
#include "syntax/amounts.h"

namespace gpuq::md::gromacs {

InputLimits limits_in(std::string_view dump) {
  const auto is = [&](std::string_view name, Flags values) {
    return std::ranges::count(values, setting_in(dump, name)) > 0;
  };
  // Each has a row, and so has each wall. A dump that is cut short has none.
  const auto groups = std::ranges::count_if(split(dump, '\n'),
                                            [](auto line) { return mentions(line, {"energygrp-flags["}); }) -
                      to_count(setting_in(dump, "nwall")).value_or(0);
  return {
      .group_scheme = is("cutoff-scheme", {"Group"}),
      .energy_groups = groups > 1,
      .one_rank = is("integrator", {"l-bfgs"}) || is("coulombtype", {"Ewald"}) || !is("orire-fc", {"0", ""}),
      .pme_suits_gpu = groups == 1 && is("integrator", {"md", "sd", "md-vv"}) && is("coulombtype", {"PME"}) &&
                       is("pme-order", {"4"}) && is("free-energy", {"no"}) && !is("vdw-type", {"PME"}) &&
                       !is("mts", {"true"}),
      .atoms = to_count(setting_in(dump, "natoms")),
  };
}

}  // namespace gpuq::md::gromacs
