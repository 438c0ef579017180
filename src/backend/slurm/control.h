#pragma once

// Changing jobs, through scancel and scontrol. Each function is as the Backend's of its name, and is given
// the present records of the jobs that are meant.

#include <set>
#include <vector>

#include "backend/backend.h"
#include "backend/slurm/commands.h"

namespace gpuq::cluster {

struct Targets {
  const std::vector<JobRef>& meant;
  std::vector<JobRecord> records;
};

std::vector<Unaffected> act_on(const Commands& slurm, JobAction action, const Targets& jobs);
std::vector<Unaffected> signal_to(const Commands& slurm, JobSignal signal, const Targets& jobs);
std::vector<Unaffected> amend_in(const Commands& slurm, const Amendment& amendment, const Targets& jobs);

// Fails on any other refusal, unless it is that a job has just ended.
std::set<JobId> jobs_denied_in(const Answer& answer);

}  // namespace gpuq::cluster
