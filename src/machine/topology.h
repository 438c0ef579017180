#pragma once

// hwloc's view of a machine. This header is heavy: include it from source files only.

#include <hwloc.h>

#include <memory>
#include <string>

#include "machine/machine.h"

namespace gpuq {

class Topology {
 public:
  // Reading PCI devices takes longer, and can wait on a card that has hung.
  enum class Devices { Skip, Read };

  // This machine, within its cgroup's CPUs but regardless of this process's affinity.
  explicit Topology(Devices devices);

  // The machine in lstopo's XML.
  explicit Topology(const std::string& xml);

  hwloc_topology_t get() const { return topology_.get(); }

  // The cores and the memory.
  Machine without_gpus() const;

  // Sets the card's socket and near CPUs from its bus id, as far as they are known.
  void locate(Gpu& gpu) const;

 private:
  Topology();
  std::optional<int> socket_of(hwloc_obj_t object) const;

  std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> topology_;
};

}  // namespace gpuq
