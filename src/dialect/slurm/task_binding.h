#pragma once

#include "dialect/draft.h"
#include "dialect/slurm/job.h"
#include "step/plan.h"

namespace gpuq::slurm {

// Whether --cpu-bind gives each task CPUs of its own. Nothing if it does not say.
std::optional<bool> read_cpu_bind(const Job& job, Remarks& remarks);

// Applies --gpu-bind to the plan of a step with so many cards.
void apply_gpu_bind(const Job& job, std::size_t cards, step::Plan& plan, Remarks& remarks);

}  // namespace gpuq::slurm
