#include "machine/closest_groups.h"

#include <algorithm>
#include <set>

namespace gpuq {
namespace {

// Smaller is closer. The number of NVLinks does not count, or a mesh would fall apart into pairs.
using Closeness = std::pair<LinkClass, PciPath>;

Closeness closeness_of(const Link& link) {
  return {class_of(link), link.nvlinks > 0 ? PciPath::Switch : link.path};
}

// Grows a group from each card in turn. That can miss the largest only in wiring that no one sells.
std::vector<int> largest_group(const Machine& machine, const std::set<int>& cards, Closeness least) {
  std::vector<int> largest;
  for (const int seed : cards) {
    std::vector<int> group{seed};
    for (const int card : cards) {
      const auto is_close = [&](int member) { return closeness_of(machine.links[card][member]) <= least; };
      if (card != seed && std::ranges::all_of(group, is_close)) group.push_back(card);
    }
    if (group.size() > largest.size()) largest = group;
  }
  std::ranges::sort(largest);
  return largest;
}

}  // namespace

std::vector<std::vector<int>> closest_groups(const Machine& machine) {
  std::set<int> ungrouped;
  std::set<Closeness> levels;
  for (const auto& gpu : machine.gpus) {
    ungrouped.insert(gpu.index);
    for (const auto& link : machine.links[gpu.index]) {
      if (class_of(link) != LinkClass::Far) levels.insert(closeness_of(link));
    }
  }
  std::vector<std::vector<int>> groups;
  for (const auto& level : levels) {
    for (std::vector<int> group; (group = largest_group(machine, ungrouped, level)).size() > 1;) {
      for (const int card : group) ungrouped.erase(card);
      groups.push_back(group);
    }
  }
  std::ranges::sort(groups);
  return groups;
}

}  // namespace gpuq
