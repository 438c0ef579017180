#pragma once

#include <string_view>

#include "job/job_ref.h"

namespace gpuq {

// "0-15", "1,3,8" or "1-7:2,10", in any order.
Indices parse_indices(std::string_view text);

// "7", "137_4" or "137_[3-6,9]". A throttle inside the brackets, as squeue prints it, is passed over.
JobRef parse_job_ref(std::string_view text);

}  // namespace gpuq
