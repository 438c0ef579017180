#pragma once

#include "dialect/lsf/job.h"

namespace gpuq::lsf {

// Adds what only a cluster can give to an otherwise translated job: its slots over all hosts, the hosts and
// features that it chooses, and its project as Slurm's account.
void set_cluster_request(const Job& job, const JobOptions& overrides, const LsfSettings& site, Draft& draft);

// Slurm cannot count an array's elements, but `numdone(j,*)` and its like only mean the whole array.
Prerequisite without_counts_of_all(Prerequisite prerequisite);

}  // namespace gpuq::lsf
