#pragma once

// Hands a translated job to the queue, and words its refusals as Slurm does.

#include "backend/backend.h"
#include "dialect/slurm/translate.h"

namespace gpuq::slurm {

// Prints the notices, the draft's and then the queue's. Throws Rejection if the job is turned down.
Receipt submit_job(Command command, Backend& backend, const Translation& translation);

// The whole of --test-only. Gives the exit status.
int try_job(Command command, Backend& backend, const Translation& translation);

// Slurm's own line for a job that can never run, with the cause and the option that would make it fit.
std::string explain_misfit(const Misfit& misfit, const Translation& translation);

}  // namespace gpuq::slurm
