#pragma once

#include <vector>

#include "backend/backend.h"
#include "backend/slurm/commands.h"

namespace gpuq::cluster {

// The finished jobs that the query names, or that ended from its `finished_since` on, in one call. None where
// the cluster keeps no accounts. A record for several of an array's tasks comes last, and may be out of date.
std::vector<JobRecord> accounted_jobs(const Commands& slurm, const JobQuery& query);

std::vector<JobRecord> read_sacct(std::string_view text, const Table& table);

}  // namespace gpuq::cluster
