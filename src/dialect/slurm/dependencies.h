#pragma once

#include <string>
#include <string_view>

#include "job/dependency.h"

namespace gpuq::slurm {

// "afterok:7:8,singleton" or "after:7+30?afterany:137_4". Empty text and "0" are no dependency at all.
Dependencies parse_dependencies(std::string_view text);

// The text that reads as these again.
std::string dependency_text(const Dependencies& dependencies);

}  // namespace gpuq::slurm
