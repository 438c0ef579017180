#pragma once

#include <cstdint>
#include <optional>

#include "os/file.h"

namespace gpuq::md::gromacs {

// The step that a checkpoint of GROMACS 4.5 or later holds. Nothing if the file is missing, is no checkpoint,
// or was cut short. Damage between its header and its closing mark is for mdrun to find.
std::optional<std::int64_t> step_of_checkpoint(const Path& file);

}  // namespace gpuq::md::gromacs
