#pragma once

// Job numbers on a command line.

#include <vector>

#include "backend/backend.h"
#include "cli/usage.h"

namespace gpuq::cli {

// Fails on none.
std::vector<JobRef> job_refs(const Usage& usage, const Words& operands);

// For a command that takes exactly one.
JobRef one_job_ref(const Usage& usage, const Words& operands);

// The named jobs, or with --all, every unfinished one of the user's own.
std::vector<JobRef> named_or_all(const Usage& usage, const Words& operands, bool all, Backend& backend);

// Fails on a number that names no job.
std::vector<JobRecord> find_jobs(Backend& backend, const std::vector<JobRef>& named);

// Fails too on an array whose tasks have gone separate ways.
JobRecord find_job(Backend& backend, const JobRef& named);

}  // namespace gpuq::cli
