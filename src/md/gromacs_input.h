#pragma once

// What a run input allows. Left alone, mdrun works round these limits, but a flag that ignores one is fatal.

#include <optional>
#include <string_view>

namespace gpuq::md::gromacs {

struct InputLimits {
  bool group_scheme = false;   // It has neither GPUs nor OpenMP.
  bool energy_groups = false;  // From 2018, several keep a run off GPUs.
  bool one_rank = false;
  bool pme_suits_gpu = false;
  std::optional<int> atoms{};
};

// From the start of what `gmx dump` prints.
InputLimits limits_in(std::string_view dump);

}  // namespace gpuq::md::gromacs
