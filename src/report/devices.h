#pragma once

#include <vector>

#include "job/allocation.h"
#include "job/md_run.h"
#include "machine/machine.h"

namespace gpuq::report {

// The machine's numbers for the cards that a run's log calls device 0, 1 and so on. Empty unless every one
// can be told, which takes having seen the run's environment.
std::vector<int> cards_used_by(const md::Run& run, const Allocation& given, const Machine& machine);

}  // namespace gpuq::report
