#include <algorithm>
#include <set>

#include "machine/assemble.h"
#include "machine/formats.h"
#include "machine/isolated.h"
#include "machine/pci_names.h"
#include "machine/topology.h"
#include "os/error.h"
#include "syntax/amounts.h"

namespace gpuq {
namespace {

constexpr unsigned nvidia_vendor = 0x10de;
constexpr int display_class = 0x03;

bool is_nvidia(hwloc_obj_t object) {
  return object->type == HWLOC_OBJ_PCI_DEVICE && object->attr->pcidev.vendor_id == nvidia_vendor;
}

bool is_card(hwloc_obj_t object) {
  return is_nvidia(object) && object->attr->pcidev.class_id >> 8 == display_class;
}

std::string address_of(hwloc_obj_t device) {
  const auto& pci = device->attr->pcidev;
  return format_bus_id(pci.domain, pci.bus, pci.dev, pci.func);
}

// In PCI order.
std::vector<hwloc_obj_t> cards_in(const Topology& topology) {
  std::vector<hwloc_obj_t> cards;
  for (hwloc_obj_t device = nullptr; (device = hwloc_get_next_pcidev(topology.get(), device)) != nullptr;) {
    if (is_card(device)) cards.push_back(device);
  }
  if (cards.size() > max_machine_gpus) fail("a machine can have at most {} GPUs", max_machine_gpus);
  std::ranges::sort(cards, bus_id_less, address_of);
  return cards;
}

// From the card itself or its NVML, CUDA or OpenCL child; empty if none has it.
std::string info_of(hwloc_obj_t card, const char* name) {
  const char* value = hwloc_obj_get_info_by_name(card, name);
  for (auto* child = card->io_first_child; value == nullptr && child != nullptr;
       child = child->next_sibling) {
    value = hwloc_obj_get_info_by_name(child, name);
  }
  return value != nullptr ? value : "";
}

Gpu gpu_of(hwloc_obj_t card, const Topology& topology) {
  Gpu gpu{
      .uuid = info_of(card, "NVIDIAUUID"), .bus_id = address_of(card), .model = info_of(card, "GPUModel")};
  if (gpu.model.empty()) gpu.model = model_in_pci_name(info_of(card, "PCIDevice"));
  for (const auto* name : {"OpenCLGlobalMemorySize", "CUDAGlobalMemorySize"}) {
    const auto size = info_of(card, name);
    if (!size.empty()) gpu.memory = parse_size(to_integer(size) ? size + "K" : size);
  }
  topology.locate(gpu);
  return gpu;
}

PciRoute route_to(hwloc_obj_t card) {
  PciRoute route;
  for (auto* above = card->parent; above->type == HWLOC_OBJ_BRIDGE; above = above->parent) {
    route.insert(route.begin(), above->logical_index);
  }
  return route;
}

PciPath path_in(const Topology& topology, hwloc_obj_t first, hwloc_obj_t second) {
  const auto nodes = [&](hwloc_obj_t card) {
    return hwloc_get_non_io_ancestor_obj(topology.get(), card)->complete_nodeset;
  };
  const bool one_node = hwloc_bitmap_isequal(nodes(first), nodes(second)) != 0;
  return path_between(route_to(first), route_to(second))
      .value_or(one_node ? PciPath::NumaNode : PciPath::CrossSocket);
}

struct NvLinkMatrix {
  bool present = false;
  std::set<std::pair<hwloc_obj_t, hwloc_obj_t>> direct{};
  std::set<hwloc_obj_t> on_switches{};

  bool joins(hwloc_obj_t first, hwloc_obj_t second) const {
    return direct.contains({first, second}) || (on_switches.contains(first) && on_switches.contains(second));
  }
};

// The rows are cards' NVML children, NVSwitch chips and, on POWER, the processors.
NvLinkMatrix nvlinks_in(const Topology& topology) {
  unsigned count = 1;
  hwloc_distances_s* bandwidths = nullptr;
  if (hwloc_distances_get_by_name(topology.get(), "NVLinkBandwidth", &count, &bandwidths, 0) != 0 ||
      count == 0) {
    return {};
  }
  const auto device = [&](unsigned row) {
    auto* object = bandwidths->objs[row];
    return object->type == HWLOC_OBJ_OS_DEVICE ? object->parent : object;
  };
  NvLinkMatrix matrix{.present = true};
  for (unsigned from = 0; from < bandwidths->nbobjs; ++from) {
    for (unsigned to = 0; to < bandwidths->nbobjs; ++to) {
      if (bandwidths->values[from * bandwidths->nbobjs + to] == 0 || !is_card(device(from))) continue;
      if (is_card(device(to))) {
        matrix.direct.emplace(device(from), device(to));
      } else if (is_nvidia(device(to))) {
        matrix.on_switches.insert(device(from));
      }
    }
  }
  hwloc_distances_release(topology.get(), bandwidths);
  return matrix;
}

Machine machine_in(const Topology& topology) {
  auto machine = topology.without_gpus();
  const auto cards = cards_in(topology);
  for (auto* card : cards) machine.gpus.push_back(gpu_of(card, topology));
  const auto nvlinks = nvlinks_in(topology);
  link_gpus(machine, [&](int first, int second) {
    const auto path = path_in(topology, cards[first], cards[second]);
    const auto socket = machine.gpus[first].socket;
    return Link{.path = path,
                .nvlinks = nvlinks.joins(cards[first], cards[second]) ? 1 : 0,
                .same_socket = path < PciPath::NumaNode || (socket && socket == machine.gpus[second].socket)};
  });
  assume_p2p(machine);

  auto& notes = machine.notes;
  if (cards.empty()) notes.emplace_back("The file lists no NVIDIA card. `lstopo --no-io` leaves cards out.");
  if (cards.size() > 1 && !nvlinks.present) {
    notes.emplace_back("The file shows no NVLink. lstopo sees it only when built with NVML.");
  }
  if (!nvlinks.on_switches.empty()) {
    notes.emplace_back("The file does not show links between NVSwitch chips. They are taken to be joined.");
  }
  return machine;
}

}  // namespace

Machine read_hwloc_xml(const std::string& text, const std::string& source) {
  try {
    // hwloc trusts its XML, and crashes on some that has lost an attribute.
    const auto machine = read_in_isolation([&] { return machine_in(Topology(text)); });
    if (!machine) fail("this XML is damaged; `lstopo machine.xml` writes it afresh");
    return *machine;
  } catch (const Error& error) {
    if (text.find("<topology version=\"3.") == std::string::npos) fail("{}: {}", source, error.what());
    fail(
        "{} is in hwloc's XML format 3, which this hwloc cannot read; "
        "write it again with `lstopo --export-xml-flags v2 machine.xml`",
        source);
  }
}

}  // namespace gpuq
