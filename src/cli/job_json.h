#pragma once

// A job as --json shows it. Scripts rely on these fields, so unlike the stored form it only ever grows.

#include <vector>

#include "job/record.h"

namespace gpuq::cli {

void print_job_json(const JobRecord& job);
void print_jobs_json(const std::vector<JobRecord>& jobs);

}  // namespace gpuq::cli
