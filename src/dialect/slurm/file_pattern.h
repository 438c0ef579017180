#pragma once

#include <string>
#include <string_view>

namespace gpuq::slurm {

// Turns a file name with Slurm's %j, %x and the rest into a pattern: see job/pattern.h.
std::string file_pattern(std::string_view name);

}  // namespace gpuq::slurm
