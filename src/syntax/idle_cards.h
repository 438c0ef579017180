#pragma once

#include <string>

#include "job/allocation.h"
#include "job/summary.h"

namespace gpuq {

// "GPU 2 idle for 15m" or "GPUs 0,1 idle for 2h"; empty if no card has been idle for long enough to warn of.
std::string idle_cards_text(const Allocation& allocation, const JobSummary& summary);

}  // namespace gpuq
