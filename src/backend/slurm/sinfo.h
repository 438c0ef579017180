#pragma once

#include "backend/cluster.h"
#include "backend/slurm/commands.h"

namespace gpuq::cluster {

// The nodes and the partitions, hidden ones too, in one call. It does not tell which job has a card.
ClusterUse survey_cluster(const Commands& slurm);

ClusterUse read_sinfo(std::string_view text, const Table& table);

}  // namespace gpuq::cluster
