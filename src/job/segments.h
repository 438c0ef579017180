#pragma once

// The runs of a job that has been requeued. Those of a job with `--continue` are its segments.

#include "job/record.h"

namespace gpuq {

inline constexpr std::size_t most_earlier_runs = 50;

// Past that many, the runs after the first are folded into one entry, oldest first. It has their count and
// their sums of time, CPU time, energy and simulated time, but only the end and the token of the last of
// them.
void add_earlier_run(JobRecord& job, EarlierRun run);

int times_requeued(const JobRecord& job);

// When it was submitted, or when its last earlier run ended.
Time last_queued(const JobRecord& job);

// That of its first run, by which a job knows what is its own however often it is requeued.
const std::string& first_token(const JobRecord& job);

}  // namespace gpuq
