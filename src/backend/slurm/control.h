#pragma once

// Changing jobs, through scancel and scontrol. Each function is as the Backend's of its name, and is given
// the present records of the jobs that are meant.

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

}  // namespace gpuq::cluster
