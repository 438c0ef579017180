#pragma once

// The machine, or each node of a cluster, as one of LSF's hosts.

#include "backend/backend.h"
#include "backend/cluster.h"
#include "config/lsf_settings.h"
#include "dialect/lsf/query/invocation.h"
#include "dialect/lsf/query/job_view.h"

namespace gpuq::lsf::query {

struct HostView {
  // Whether every core is reserved. As no core is split, that can be so with slots to spare.
  bool is_full() const { return reserved_cpus >= cpus; }

  std::string name;
  LsfSettings site;
  int cpus = 0;  // Hardware threads, which are its slots.
  int reserved_cpus = 0;
  Bytes memory = 0;
  Bytes reserved_memory = 0;
  int gpus = 0;
  int free_gpus = 0;
  int reserved_gpus = 0;
  std::optional<Drain> drain;
  Tally slots;                  // Of the jobs that have started.
  std::optional<NodeUse> node;  // Absent for this machine.

  bool is_reachable() const { return !node || node->reachable; }
};

// Those named, or else all. Fails on a name that is none's.
std::vector<HostView> hosts_named(const Words& named);

// One column of lsload and of `bhosts -l`.
struct LoadIndex {
  std::string name;
  int width;
  std::string value;
  std::string reserved;
};

// LSF's built-in indices, which take a moment to measure; then `gpu` and the site's own names for it.
std::vector<LoadIndex> measure_load_indices(const HostView& host);

// One of those members of each index, in columns.
std::string index_cells(const std::vector<LoadIndex>& indices, std::string LoadIndex::* member);

// The options of host commands that gpuq does not have.
Switches refused_host_options();

}  // namespace gpuq::lsf::query
