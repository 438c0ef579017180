#pragma once

#include "dialect/lsf/job.h"

namespace gpuq::lsf {

// Applies -env, and adds the LSB_ variables and the host file.
void set_environment(const Job& job, int slots, Submission& submission);

}  // namespace gpuq::lsf
