#pragma once

#include "backend/slurm/job_folder.h"
#include "node/slurm_job.h"

namespace gpuq::node {

// A staged job, joined with what Slurm has given it on this node.
struct Arrival {
  cluster::JobFolder folder;
  SlurmJob slurm{};
  Orders orders{};  // Their attempt folder is on the node's own disk, and has yet to be made.
  cluster::NodeRun run{};
  Words opening_lines{};  // For the job's output.
  Seconds scratch_keep{};
};

// Looks at the cards, and at what an earlier run of the job has left in the folder.
Arrival arrive(const cluster::JobFolder& folder);

}  // namespace gpuq::node
