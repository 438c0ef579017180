#pragma once

#include <functional>

#include "backend/backend.h"

namespace gpuq {

// Visits each job that finished at `since` or later, and then the unfinished ones. Only a page of finished
// jobs is in memory at a time, here and in the daemon, which serves others between pages.
void for_each_job_since(Backend& backend, Time since, const std::function<void(const JobRecord&)>& visit);

bool has_job_finished_before(Backend& backend, Time time);

}  // namespace gpuq
