#pragma once

#include <vector>

#include "os/file.h"

namespace gpuq::os {

// The unified hierarchy has no files for devices: it asks a BPF program. This one refuses the character
// devices named. It lasts as long as the group, and the filters of the groups above still apply.
void attach_device_filter(const Path& group, int major, const std::vector<int>& minors);

}  // namespace gpuq::os
