#pragma once

#include "job/record.h"
#include "os/activity.h"

namespace gpuq {

// The tasks of a real srun descend from one of Slurm's daemons, not from the job's script. This adds those on
// this node, with their descendants, to the script's family. They are known by the job's token.
void add_slurm_tasks(os::FamilyReading& family, const JobRecord& job);

}  // namespace gpuq
