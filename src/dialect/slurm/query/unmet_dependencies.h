#pragma once

#include "dialect/slurm/query/job_view.h"

namespace gpuq::slurm::query {

// "afterok:7(unfulfilled),afterany:9_*(failed)". As in Slurm, what already holds is left out.
std::string unmet_dependencies(const JobRecord& job, Scene& scene);

}  // namespace gpuq::slurm::query
