#pragma once

#include "schedule/placer.h"
#include "schedule/scheduler.h"

namespace gpuq {

// One walk along the line. Each job starts if it can without delaying a reservation. The first job with GPUs
// that cannot is given one, and so is the first without. Only with `reasons` is anything put into words.
Plan make_pass(const Placer& placer, const Situation& situation, Reasons* reasons);

}  // namespace gpuq
