#pragma once

// A cluster's nodes and queues, as its scheduler shows them to any user.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "job/queue_rules.h"
#include "job/units.h"
#include "machine/machine.h"

namespace gpuq {

struct MachineUse;

struct NodeGpu {
  // What the sampler of one of this user's jobs last saw.
  struct Seen {
    Gpu card{};
    GpuStatus status{};
    bool simulated = false;
  };

  std::string type{};          // The site's name for it; empty if it has none.
  std::vector<int> sockets{};  // Near it and the other cards of its type; empty if the site does not say.
  bool allocated = false;
  std::optional<JobId> job{};  // Absent too where the site does not show it.
  std::optional<Seen> seen{};
  std::map<JobId, int> sharers{};  // Their parts of it, of the jobs that gpuq submitted for this user.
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
  int shards_per_gpu = 0;       // Zero where cards cannot be shared.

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
  std::vector<ClusterQueue> queues{};  // Slurm's partitions, and then the settings' names for them.
};

// By its name in any case, with or without a domain. The first gives null where the second fails.
const NodeUse* find_node(const ClusterUse& cluster, std::string_view name);
const NodeUse& node_named(const ClusterUse& cluster, std::string_view name);

// Why the card is not free, in words that follow "GPU 2 ". Empty if it is.
std::string obstacle_to(const NodeGpu& gpu, const NodeUse& node);

// Its cards are numbered through and have no links. Slurm tells no UUIDs, so their places stand in.
MachineUse as_one_machine(const ClusterUse& cluster);

}  // namespace gpuq
