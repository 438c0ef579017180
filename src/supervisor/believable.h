#pragma once

#include <optional>

#include "job/record.h"
#include "supervisor/attempt.h"

namespace gpuq {

// A job can write its own summary, which every user's listing then shows. This is what is left of it without
// the figures that no sampler could have given.
std::optional<JobSummary> believable_summary(const Attempt& job_side, const JobRecord& job);

}  // namespace gpuq
