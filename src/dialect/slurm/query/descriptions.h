#pragma once

// What `scontrol show` prints of each kind of thing: lines of Key=Value.

#include "dialect/slurm/query/job_view.h"
#include "dialect/slurm/query/node_view.h"

namespace gpuq::slurm::query {

// `details` is the node if -d asked for the job's cores and cards, else null.
Words describe_job(const JobView& job, const NodeView* details);
Words describe_step(const JobView& job, const StepRecord& step);
Words describe_node(const NodeView& node, bool details);
Words describe_partition(const NodeView& node, const QueueRules& partition);

// Those of Slurm's settings that mean something here, by name.
std::vector<std::pair<std::string_view, std::string>> configuration(const NodeView& node);

}  // namespace gpuq::slurm::query
