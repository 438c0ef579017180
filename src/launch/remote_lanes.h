#pragma once

// A farm in a real Slurm's job with several nodes. The first node hands out every command, and srun carries
// one to another node.

#include "launch/slurm_span.h"
#include "step/lanes.h"

namespace gpuq::launch {

// The start of a command for a step with all that the job has on those nodes, whatever it said of its tasks.
Words whole_node_step(const std::string& srun, const Words& hosts);

// A line for each of this node's lanes, for `remote_lanes` to read.
std::string describe_lanes(const std::vector<step::Lane>& lanes, bool are_bound);

// The lanes of that host in such lines, among whatever else srun prints.
std::vector<step::Lane> lanes_described(std::string_view text, const std::string& host,
                                        const SlurmSpan& span);

// Runs `describer` on each of the other nodes, where it is to print that.
std::vector<step::Lane> remote_lanes(const SlurmSpan& span, const Words& describer);

// Keeps an mpirun among the farm's commands to its own node.
void keep_mpi_to_one_node();

}  // namespace gpuq::launch
