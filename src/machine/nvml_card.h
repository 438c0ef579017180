#pragma once

// What the driver says of one card, or of a pair.

#include <string>
#include <vector>

#include "machine/machine.h"
#include "machine/nvml_library.h"

namespace gpuq::nvml {

// Where a card's active NVLinks lead.
struct NvLinks {
  std::vector<std::string> bus_ids{};  // One for each link.
  int to_switches = 0;
};

struct Card {
  Device device = nullptr;
  Gpu gpu{};  // Its UUID is empty until the card has answered once.
  NvLinks nvlinks{};
};

// Reads what never changes. Leaves the card as it was unless the UUID and the bus id can be read.
Result identify(const Library& library, int index, Card& card);

// Gives `success` unless the card is lost or needs a reset.
Result read_status(const Library& library, Device device, GpuStatus& status);

Link read_link(const Library& library, const Card& first, const Card& second);

}  // namespace gpuq::nvml
