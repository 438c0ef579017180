#pragma once

#include "job/spec.h"

namespace gpuq {

// Where every dialect starts: a submission with this process's folder, environment, umask and limits.
// Inside a job, the variables that gpuq set for that job are left out, so its successor starts clean.
Submission blank_submission();

}  // namespace gpuq
