#pragma once

// Which of a cluster's nodes could run a job, and how it would lie on them.

#include <optional>
#include <string>
#include <vector>

#include "backend/cluster.h"
#include "job/spec.h"
#include "syntax/text.h"

namespace gpuq::cluster {

struct Layout {
  int nodes = 1;
  std::optional<int> tasks{};  // On all of them. The three below are on each.
  int gpus = 0;
  std::optional<int> cpus{};
  std::optional<Bytes> memory{};

  std::string gpu_type{};  // As the cluster spells it.
  Words features{};
  Words hosts{};  // It is to have every one of these.
  Words excluded_hosts{};
  std::vector<NodeUse>
      candidates{};  // With only their cards of that type. Empty if the cluster is not known.
  int shards = 0;    // On each node, in place of its one card.
};

// On one node, unless the job asks for more, or may spread and no node is large enough. Throws MisfitError if
// the partitions can never run it. No partitions means all nodes.
Layout lay_out(const JobSpec& spec, const ClusterUse& cluster, const std::vector<QueueRules>& partitions,
               Words& notices);

// The hardware threads that the job takes on this node.
int threads_taken(const JobSpec& spec, const Layout& layout, const NodeUse& node);

}  // namespace gpuq::cluster
