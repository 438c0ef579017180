#include <algorithm>

#include "machine/formats.h"
#include "machine/lspci_tree.h"
#include "machine/pci_names.h"
#include "os/error.h"

namespace gpuq {
namespace {

// In PCI order. A card's other functions are its sound and USB controllers.
std::vector<PciDevice> cards_in_tree(const Listing& listing) {
  auto cards = lspci_devices(listing);
  std::erase_if(cards, [](const auto& device) {
    return !device.bus_id.ends_with(".0") || !names_nvidia_gpu(device.name);
  });
  if (cards.empty()) {
    fail("{} names no NVIDIA GPU; the names come from the -v of `lspci -tv`", listing.source);
  }
  if (cards.size() > max_machine_gpus) {
    listing.refuse(cards[max_machine_gpus].line,
                   fmt::format("a machine can have at most {} GPUs", max_machine_gpus));
  }
  std::ranges::sort(cards, bus_id_less, &PciDevice::bus_id);
  for (std::size_t at = 0; at < cards.size(); ++at) {
    if (cards[at].route.empty()) {
      listing.refuse(
          cards[at].line,
          "this card's root bus, such as [0000:00], is missing, so its neighbours cannot be known; "
          "paste all of `lspci -tv`, without grep");
    }
    if (at > 0 && cards[at].bus_id == cards[at - 1].bus_id) {
      listing.refuse(
          std::max(cards[at].line, cards[at - 1].line),
          fmt::format("{} is listed twice; keep each tree in a file of its own", cards[at].bus_id));
    }
  }
  return cards;
}

}  // namespace

bool has_lspci_tree(const Listing& listing) {
  return std::ranges::any_of(listing.lines, is_lspci_branch);
}

Machine read_lspci_tree(const Listing& listing) {
  const auto cards = cards_in_tree(listing);
  Machine machine{
      .notes = {"The tree does not show sockets, NVLink or the cards' memory. "
                "Cards under different root buses count as far apart, though they may share a socket."}};
  for (const auto& card : cards) {
    const auto& gpu =
        machine.gpus.emplace_back(Gpu{.bus_id = card.bus_id, .model = model_in_pci_name(card.name)});
    if (gpu.model.empty()) {
      machine.notes.push_back(fmt::format(
          "lspci had no name for NVIDIA's device {}, which is taken for a GPU; `update-pciids` adds names.",
          card.bus_id));
    }
  }
  link_gpus(machine, [&](int first, int second) {
    const auto path = path_between(cards[first].route, cards[second].route);
    return Link{.path = path.value_or(PciPath::Unknown), .same_socket = path.has_value()};
  });
  assume_p2p(machine);
  return machine;
}

}  // namespace gpuq
