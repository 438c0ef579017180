#pragma once

// Landlock, with which a process needs no privilege to give up writing outside some folders.

#include <vector>

#include "os/file.h"

namespace gpuq::os {

// Empty if the kernel has no Landlock (before 5.13, or switched off). Missing folders are passed over.
Fd make_write_fence(const std::vector<Path>& writable);

// For this process and all that it starts, for good. Set-uid programs then gain nothing. Safe after fork.
bool enter_write_fence(const Fd& fence);

}  // namespace gpuq::os
