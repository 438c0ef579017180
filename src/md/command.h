#pragma once

// Reading an MD program's command line, from the program's own name on.

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "syntax/text.h"

namespace gpuq::md {

// The spellings of one flag, or several flags: {"-in", "-i"}.
using Flags = std::initializer_list<std::string_view>;

// The first word without its folder. Empty for an empty command.
std::string_view program_name(const Words& command);

// Whether the program is `stem`, or a build of it such as `stem_mpi`, `stem.cuda` or `stem-2024`.
bool is_build_of(const Words& command, std::string_view stem);

bool has_flag(const Words& command, Flags flags);

// The word after the last of these flags.
std::optional<std::string> flag_value(const Words& command, Flags flags);

// That word, if it is a number from 1 up.
std::optional<int> flag_count(const Words& command, Flags flags);

// The words from the first of these flags up to the next word that starts with a dash.
Words flag_values(const Words& command, Flags flags);

}  // namespace gpuq::md
