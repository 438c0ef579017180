#pragma once

// One reader for each format of description. A failure starts with the source's name, and the line if there
// is one. read_description numbers the cards afterwards, and fills in what any format may lack.

#include <string>
#include <string_view>

#include "machine/listing.h"
#include "machine/machine.h"

namespace gpuq {

Machine read_machine_toml(std::string_view text, const std::string& source);

Machine read_hwloc_xml(const std::string& text, const std::string& source);

bool has_smi_matrix(const Listing& listing);
Machine read_smi_matrix(const Listing& listing);

bool has_lspci_tree(const Listing& listing);
Machine read_lspci_tree(const Listing& listing);

}  // namespace gpuq
