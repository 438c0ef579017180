#pragma once

// A cluster's nodes and queues, as its scheduler shows them to any user.

#include <optional>
#include <string>
#include <vector>

#include "job/queue_rules.h"
#include "job/units.h"

namespace gpuq {

struct NodeGpu {
  std::string type{};  // The site's name for it; empty if it has none.
  std::vector<int>
      sockets{};  // Those near it and the other cards of its type; empty if the site does not say.
  bool allocated = false;
};

struct NodeUse {
  int cpus() const { return sockets * cores_per_socket * threads_per_core; }

  std::string name{};
  std::vector<std::string> queues{};
  std::vector<std::string> features{};
  int sockets = 1;
  int cores_per_socket = 1;
  int threads_per_core = 1;
  Bytes memory = 0;
  std::vector<NodeGpu> gpus{};  // By index.

  bool reachable = true;
  std::string obstacle{};  // Why it takes no new job, in words that follow its name: "is drained (new disk)".
  int reserved_cpus = 0;
  Bytes reserved_memory = 0;
  std::optional<double> load{};  // Runnable threads, as it last reported.
  std::optional<Bytes> free_memory{};
};

struct ClusterQueue {
  QueueRules rules{};
  bool accepts_jobs = true;
  bool starts_jobs = true;
  int priority = 0;
};

struct ClusterUse {
  std::vector<NodeUse> nodes{};
  std::vector<ClusterQueue> queues{};  // Slurm's partitions.
};

}  // namespace gpuq
