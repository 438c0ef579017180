#pragma once

#include <string_view>

#include "job/record.h"

namespace gpuq::cluster {

// Whether one of Slurm's reason codes, such as "Priority", shows a waiting job to be held. Marks it if so.
bool mark_if_held(JobRecord& job, std::string_view code);

// Puts the code into words. `start` is Slurm's estimate, and `dependency` its account of what is awaited.
void set_wait_reason(JobRecord& job, std::string_view code, std::optional<Time> start,
                     std::string_view dependency);

}  // namespace gpuq::cluster
