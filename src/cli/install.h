#pragma once

// Links through which this program stands in for others' commands.

#include <map>

#include "job/names.h"
#include "syntax/text.h"

namespace gpuq::cli {

// Whose command it is. The site tools are those that GPU sites wrote for LSF.
enum class Family { Own, Slurm, Lsf, Site };
inline constexpr Names<Family, 4> family_names{{"", "slurm", "lsf", "site"}};
inline constexpr Names<Family, 4> family_headings{{"", "As in Slurm", "As in LSF", "For an LSF site"}};

using Families = std::map<Family, Words>;

// The command that a link of this name runs: its namesake, except that IBM's LSF calls an elim `elim.NAME`.
std::string command_behind(const std::string& link_name);

int install(const Words& words, const Families& families);

}  // namespace gpuq::cli
