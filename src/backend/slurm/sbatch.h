#pragma once

#include "backend/backend.h"
#include "backend/slurm/commands.h"
#include "backend/slurm/own_jobs.h"
#include "config/settings.h"

namespace gpuq::cluster {

// As Backend::submit. It calls sbatch once at most: if the reply is lost, the job is looked for, and if it
// cannot be found, it is made unable to run.
Receipt submit_to(const Commands& slurm, const OwnJobs& own, const Settings& settings, Submission submission);

// sbatch prints "7", or "7;cluster". A site's wrapper may print more lines.
std::optional<JobId> job_announced_in(std::string_view text);

}  // namespace gpuq::cluster
