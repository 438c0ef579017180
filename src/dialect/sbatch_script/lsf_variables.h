#pragma once

// What a script's commands expect of LSF, and Slurm does not give them.

#include <string>
#include <string_view>

#include "syntax/text.h"

namespace gpuq {

// Lines of sh that set those of LSF's variables that the script names. Where they cannot be set, or the
// script is not for sh, adds a comment instead.
Words lines_for_lsf_variables(std::string_view script, bool is_for_sh, Words& comments);

Words comments_on_lsf_commands(std::string_view script);

}  // namespace gpuq
