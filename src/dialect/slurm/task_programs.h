#pragma once

#include <vector>

#include "dialect/slurm/options.h"

namespace gpuq::slurm {

// Each task's command, from the file of --multi-prog. Its lines are like `0-2,5 ./worker %t`: %t is the
// task's rank, %o its place among the line's ranks, and `*` stands for the ranks that no earlier line has.
std::vector<Words> task_programs(const Invocation& call, int tasks);

}  // namespace gpuq::slurm
