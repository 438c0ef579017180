#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gpuq::slurm {

// Whose file it is.
struct FileOwner {
  bool in_array = false;
  std::optional<int> step{};  // Absent for the batch script.
  int task = 0;               // Its rank in the step.
};

// Turns a file name with Slurm's %j, %x and the rest into a pattern: see job/pattern.h.
std::string file_pattern(std::string_view name, const FileOwner& owner = {});

}  // namespace gpuq::slurm
