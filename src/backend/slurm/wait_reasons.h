#pragma once

#include <string_view>

#include "job/record.h"

namespace gpuq::cluster {

// Puts one of Slurm's reason codes, such as "Priority", into words. A job that the code shows to be held
// becomes so. `start` is Slurm's estimate, and `dependency` its account of what is awaited.
void set_wait_reason(JobRecord& job, std::string_view code, std::optional<Time> start,
                     std::string_view dependency);

}  // namespace gpuq::cluster
