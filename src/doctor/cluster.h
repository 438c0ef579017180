#pragma once

#include "backend/cluster.h"
#include "config/slurm_settings.h"
#include "doctor/check.h"
#include "doctor/disks.h"

namespace gpuq::doctor {

Checks check_cluster(const ClusterUse& cluster, const SlurmSettings& settings);

// Nodes must see the folder of jobs' files, and the one that holds gpuq.
Checks check_shared_disks(const Disk& jobs, const Disk& program);

}  // namespace gpuq::doctor
