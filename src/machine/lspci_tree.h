#pragma once

// The devices in the output of `lspci -tv`. Their places come from the bus numbers and the branch marks,
// not from columns, so a tree survives being wrapped, losing its indentation or having lines cut out.

#include <string>
#include <vector>

#include "machine/assemble.h"
#include "machine/listing.h"

namespace gpuq {

struct PciDevice {
  std::size_t line = 0;
  std::string bus_id{};
  std::string name{};
  PciRoute route{};  // Empty if the line with its root bus is missing.
};

bool is_lspci_branch(std::string_view line);

// All but the bridges, in the order listed.
std::vector<PciDevice> lspci_devices(const Listing& listing);

}  // namespace gpuq
