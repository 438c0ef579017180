#pragma once

#include "dialect/slurm/query/fields.h"
#include "dialect/slurm/query/job_view.h"

namespace gpuq::slurm::query {

struct StepView {
  JobView job;
  StepRecord step;
};

// What squeue can print of a job, and of a step.
Fields<JobView> job_fields(SizeStyle sizes);
Fields<StepView> step_fields();

}  // namespace gpuq::slurm::query
