#pragma once

// Which of Amber's runs can be cut at a restart file and go on as if they had not been.

#include <optional>
#include <string>

#include "md/amber_input.h"

namespace gpuq::md::amber {

// The setting that stands in the way, its place and what a restart would do to it. Nothing if there is none.
// It reads the file of restraints that the input names.
std::optional<std::string> obstacle_to_cutting(const Input& input, const Path& folder);

// Whether it has a box, which Amber works out unless `ntb` says.
bool is_periodic(const Namelist& control);

}  // namespace gpuq::md::amber
