#pragma once

#include <string_view>

#include "os/file.h"

namespace gpuq::os {

// As replace_file, but the new contents are on disk before they take the name, and several processes may
// write at once. A draft that a killed one leaves has a name that starts with a dot.
void write_durably(const Path& file, std::string_view contents, mode_t mode = 0600);

}  // namespace gpuq::os
