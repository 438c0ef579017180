#pragma once

// What Slurm's --export and LSF's -env have in common.

#include <string_view>

#include "os/environment.h"
#include "syntax/text.h"

namespace gpuq {

// What a login would set, what Slurm always passes on, and what lets the job reach the queue it runs in.
os::Environment always_exported(const os::Environment& all);

// Commas part the items, except between quotes, which are left in the value.
Words export_items(std::string_view list, std::string_view option);

}  // namespace gpuq
