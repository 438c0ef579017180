#pragma once

// What a continued job needs of Slurm, and of its other nodes.

#include "job/record.h"
#include "stages/halt.h"

namespace gpuq::node {

// The job's processes on this node that descend from Slurm's srun, not from its script.
std::vector<os::Process> step_processes(const std::string& token);

// Starts `gpuq halt` on the job's other nodes. Nothing if it has none.
std::optional<os::ProcessId> halt_other_nodes(const JobRecord& job, const Path& book,
                                              const stages::HaltOrders& orders);

// The body of `gpuq halt`.
int halt_this_node(const Words& arguments);

// Fails with Slurm's reason. A job that has been cancelled meanwhile stays so, and that gives false.
bool requeue_self(const JobRecord& job, int restarts);

}  // namespace gpuq::node
