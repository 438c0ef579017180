#include "machine/nvml_card.h"

#include <algorithm>

#include "machine/architecture.h"
#include "machine/assemble.h"

namespace gpuq::nvml {
namespace {

std::string bus_id_of(const PciInfo& pci) {
  return format_bus_id(pci.domain, pci.bus, pci.device, 0);
}

NvLinks read_nvlinks(const Library& library, Device device) {
  NvLinks links;
  for (unsigned link = 0; link < max_nvlinks; ++link) {
    int active = 0;
    if (library.call(get_nvlink_state, device, link, &active) != success || active == 0) continue;
    int type = 0;
    PciInfo remote{};
    if (library.call(get_nvlink_remote_type, device, link, &type) == success && type == remote_is_switch) {
      ++links.to_switches;
    } else if (library.call(get_nvlink_remote, device, link, &remote) == success) {
      links.bus_ids.push_back(bus_id_of(remote));
    }
  }
  return links;
}

PciPath read_path(const Library& library, Device first, Device second) {
  int ancestor = 0;
  if (library.call(get_ancestor, first, second, &ancestor) != success) return PciPath::Unknown;
  if (ancestor <= ancestor_switch) return PciPath::Switch;
  if (ancestor <= ancestor_switches) return PciPath::Switches;
  if (ancestor <= ancestor_host_bridge) return PciPath::HostBridge;
  return ancestor <= ancestor_node ? PciPath::NumaNode : PciPath::CrossSocket;
}

bool reaches(const Library& library, Device from, Device to) {
  return std::ranges::all_of(std::array{p2p_read, p2p_write}, [&](int access) {
    int status = 0;
    return library.call(get_p2p_status, from, to, access, &status) == success && status == p2p_ok;
  });
}

}  // namespace

Result identify(const Library& library, int index, Card& card) {
  Device device = nullptr;
  std::array<char, text_size> uuid{};
  PciInfo pci{};
  Result result = library.call(get_handle, index, &device);
  if (result == success) result = library.call(get_uuid, device, uuid.data(), text_size);
  if (result == success) result = library.call(get_pci_info, device, &pci);
  if (result != success) return result;

  card = {device, {.uuid = uuid.data(), .bus_id = bus_id_of(pci)}, read_nvlinks(library, device)};
  auto& gpu = card.gpu;
  if (std::array<char, text_size> name{}; library.call(get_name, device, name.data(), text_size) == success) {
    gpu.model = name.data();
  }
  if (unsigned number = 0; library.call(get_minor, device, &number) == success) gpu.minor = number;
  if (Memory memory{}; library.call(get_memory, device, &memory) == success) gpu.memory = memory.total;
  std::array<int, 2> capability{};
  gpu.architecture = library.call(get_capability, device, capability.data(), &capability[1]) == success
                         ? architecture_of_capability(capability[0], capability[1])
                         : architecture_of_model(gpu.model);
  return success;
}

Link read_link(const Library& library, const Card& first, const Card& second) {
  if (first.device == nullptr || second.device == nullptr) return {};
  const auto path = read_path(library, first.device, second.device);
  const auto direct = static_cast<int>(std::ranges::count(first.nvlinks.bus_ids, second.gpu.bus_id));
  // NVSwitch joins every card that is attached to it.
  const int switched = std::min(first.nvlinks.to_switches, second.nvlinks.to_switches);
  const bool located = first.gpu.socket && second.gpu.socket;
  return {
      .path = path,
      .nvlinks = direct + switched,
      .p2p = reaches(library, first.device, second.device) && reaches(library, second.device, first.device),
      .same_socket = located ? first.gpu.socket == second.gpu.socket : path < PciPath::CrossSocket};
}

}  // namespace gpuq::nvml
