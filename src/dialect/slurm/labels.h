#pragma once

#include <map>
#include <string>

#include "dialect/slurm/options.h"
#include "dialect/slurm/shape.h"

namespace gpuq::slurm {

// What Slurm's queries show of a job and the queue has no use for. Each exists only if it was given:
//
//   account qos comment wckey constraint          tasks cpus_per_task tasks_per_node
//   sockets_per_node cores_per_socket threads_per_core
//   gres         "gres:gpu:maxwell:2"             gres_per        "node", "job", "task" or "socket"
//   memory_per   "node", "cpu" or "gpu"           memory_each_mb
//   submit_line                                   batch           "1" for a script
std::map<std::string, std::string> labels_for(const Job& job, const Shape& shape,
                                              const Invocation& invocation);

}  // namespace gpuq::slurm
