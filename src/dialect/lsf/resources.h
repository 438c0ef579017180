#pragma once

// The small languages of -R and -gpu.

#include <string_view>

#include "dialect/draft.h"
#include "dialect/lsf/job.h"

namespace gpuq::lsf {

// Adds one -R string to `requirements`.
void read_requirements(std::string_view text, Requirements& requirements, Remarks& remarks);

GpuRequest read_gpu_request(std::string_view text, Remarks& remarks);

// A size with a unit, or a bare number of megabytes.
Bytes read_size(std::string_view text);

}  // namespace gpuq::lsf
