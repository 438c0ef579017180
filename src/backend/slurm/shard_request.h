#pragma once

// A fraction of a card, as a cluster's shards.

#include "backend/slurm/layout.h"
#include "syntax/slurm_options.h"

namespace gpuq::cluster {

// Sets the layout's shards, and keeps the candidates that have any. If none has, the job gets a whole card.
void choose_shards(const Request& request, Layout& layout, Words& notices);

// Makes the request say what Slurm is asked for, so that the job is accounted for by that.
void note_shards(const SlurmOptions& options, const ClusterUse& cluster, Request& request);

}  // namespace gpuq::cluster
