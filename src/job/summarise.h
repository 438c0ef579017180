#pragma once

#include <vector>

#include "job/md_run.h"
#include "job/summary.h"

namespace gpuq {

// Those that a verdict is on: those that go on; or else the last to begin, with any that were running when it
// did.
std::vector<const md::Run*> latest_runs(const std::vector<md::Run>& runs);

// Sets what a summary says of MD runs, as of its `sampled`. Speeds add up, and progress is the mean.
void summarise_runs(const std::vector<md::Run>& runs, JobSummary& summary);

}  // namespace gpuq
