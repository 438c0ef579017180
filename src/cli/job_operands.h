#pragma once

// Job numbers on a command line.

#include <vector>

#include "backend/backend.h"
#include "cli/usage.h"

namespace gpuq::cli {

// Fails on none.
std::vector<JobId> job_ids(const Usage& usage, const Words& operands);

// Fails on a number that names no job.
std::vector<JobRecord> find_jobs(Backend& backend, const std::vector<JobId>& ids);
JobRecord find_job(Backend& backend, JobId id);

// For a command that takes exactly one.
JobId one_job_id(const Usage& usage, const Words& operands);

// The named jobs, or with --all, every unfinished one.
std::vector<JobId> named_or_all(const Usage& usage, const Words& operands, bool all, Backend& backend);

}  // namespace gpuq::cli
