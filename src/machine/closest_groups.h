#pragma once

#include <vector>

#include "machine/machine.h"

namespace gpuq {

// Sorts the cards into disjoint groups, each with its best-linked partners: by class of link, and within a
// class by PCIe distance. Every two cards of a group are linked that well. A card that is far from all the
// rest is left out. Groups and their members are ascending.
std::vector<std::vector<int>> closest_groups(const Machine& machine);

}  // namespace gpuq
