#pragma once

// One reader for each format of description. Each takes the text, and the name for it in messages.
// read_description numbers the cards afterwards, and gives them UUIDs and architectures where they lack them.

#include <string>
#include <string_view>

#include "machine/machine.h"

namespace gpuq {

Machine read_machine_toml(std::string_view text, const std::string& source);

}  // namespace gpuq
