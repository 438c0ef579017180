#include "machine/topology.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "os/error.h"

namespace gpuq {
namespace {

hwloc_topology_t new_topology() {
  // Plugins would load X11, OpenCL and libxml2, none of which is needed.
  setenv("HWLOC_PLUGINS_PATH", "", 1);
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) fail_errno("cannot start hwloc");
  return topology;
}

std::vector<int> cpus_in(hwloc_const_bitmap_t set) {
  if (hwloc_bitmap_weight(set) < 0 || hwloc_bitmap_last(set) >= max_machine_cpus) {
    fail("a machine can have at most {} CPUs", max_machine_cpus);
  }
  std::vector<int> cpus;
  for (int cpu = hwloc_bitmap_first(set); cpu >= 0; cpu = hwloc_bitmap_next(set, cpu)) cpus.push_back(cpu);
  return cpus;
}

// hwloc takes a file's word for it, but two jobs would then be given one CPU.
void refuse_shared_cpus(const std::vector<Core>& cores) {
  std::set<int> seen;
  for (const auto& core : cores) {
    for (const int cpu : core.cpus) {
      if (!seen.insert(cpu).second)
        fail("CPU {} is in two cores; `lstopo machine.xml` writes the description afresh", cpu);
    }
  }
}

}  // namespace

Topology::Topology() : topology_(new_topology(), hwloc_topology_destroy) {}

Topology::Topology(Devices devices) : Topology() {
  // The x86 component moves the process to each CPU in turn, to learn what Linux has told it already.
  hwloc_topology_set_components(get(), HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  hwloc_topology_set_cache_types_filter(get(), HWLOC_TYPE_FILTER_KEEP_NONE);
  if (devices == Devices::Read)
    hwloc_topology_set_type_filter(get(), HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
  if (hwloc_topology_load(get()) != 0) fail_errno("hwloc cannot read this machine");
}

Topology::Topology(const std::string& xml) : Topology() {
  hwloc_topology_set_io_types_filter(get(), HWLOC_TYPE_FILTER_KEEP_ALL);
  if (hwloc_topology_set_xmlbuffer(get(), xml.c_str(), static_cast<int>(xml.size() + 1)) != 0 ||
      hwloc_topology_load(get()) != 0) {
    fail(
        "hwloc cannot read this XML; "
        "it may be cut short or edited, and `lstopo machine.xml` writes it afresh");
  }
}

Machine Topology::without_gpus() const {
  Machine machine{.memory = static_cast<Bytes>(hwloc_get_root_obj(get())->total_memory)};
  // Some virtual machines show CPUs but no cores.
  const int depth = hwloc_get_type_or_below_depth(get(), HWLOC_OBJ_CORE);
  for (hwloc_obj_t core = nullptr; (core = hwloc_get_next_obj_by_depth(get(), depth, core)) != nullptr;) {
    if (hwloc_bitmap_iszero(core->cpuset) != 0) continue;
    machine.cores.push_back({.cpus = cpus_in(core->cpuset),
                             .socket = socket_of(core).value_or(0),
                             .numa_node = std::max(0, hwloc_bitmap_first(core->nodeset))});
  }
  if (machine.cores.empty()) fail("hwloc finds no CPUs");
  refuse_shared_cpus(machine.cores);
  return machine;
}

void Topology::locate(Gpu& gpu) const {
  auto* device = hwloc_get_pcidev_by_busidstring(get(), gpu.bus_id.c_str());
  if (device == nullptr) return;
  auto* place = hwloc_get_non_io_ancestor_obj(get(), device);
  gpu.socket = socket_of(place);
  gpu.near_cpus = cpus_in(place->cpuset);
}

std::optional<int> Topology::socket_of(hwloc_obj_t object) const {
  if (hwloc_get_nbobjs_by_type(get(), HWLOC_OBJ_PACKAGE) == 0) return 0;
  for (hwloc_obj_t package = nullptr;
       (package = hwloc_get_next_obj_by_type(get(), HWLOC_OBJ_PACKAGE, package)) != nullptr;) {
    // The complete sets count CPUs that the cgroup denies, as a card may be next to those alone.
    const bool inside = hwloc_bitmap_isincluded(object->complete_cpuset, package->complete_cpuset) != 0;
    if (inside || hwloc_bitmap_isequal(object->cpuset, package->cpuset) != 0) return package->logical_index;
  }
  return std::nullopt;
}

}  // namespace gpuq
