#pragma once

#include "job/spec.h"

namespace gpuq::lsf {

// The summary that ends an LSF job's output. Scripts search it for the line with the verdict.
ClosingReport job_report(const Submission& submission, int slots);

}  // namespace gpuq::lsf
