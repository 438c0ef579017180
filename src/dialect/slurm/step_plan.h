#pragma once

#include "dialect/slurm/options.h"
#include "step/plan.h"

namespace gpuq::slurm {

// The options of a job's first step, which srun asked for with the job, have already shaped that job.
enum class StepRole { First, Later };

// Leaves out of the pool the threads that a job with one thread to a core has reserved but is not to use.
void drop_idle_threads(step::Site& site);

// What srun's options, and the job's variables, make of a step. Throws Rejection if the job is too small.
step::Plan plan_step(Invocation& call, const step::Site& site, StepRole role);

// Finds what is wrong with the step's own options, so that nobody waits for a job to learn of it.
void check_step_options(Invocation& call);

}  // namespace gpuq::slurm
