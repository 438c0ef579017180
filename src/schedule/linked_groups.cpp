#include "schedule/linked_groups.h"

#include <algorithm>

#include "job/indices.h"

namespace gpuq {
namespace {

constexpr std::array classes_best_first{LinkClass::NvLink, LinkClass::P2p, LinkClass::SameSocket,
                                        LinkClass::Far};

// Real machines take about a step a card, and any wiring of 16 cards under a thousand. Past the limit some
// groups stay unknown, so that jobs neither get them nor wait for them.
constexpr int max_clique_steps = 5000;

// Bron and Kerbosch's search for maximal cliques, with pivoting.
std::vector<Cards> find_groups(const Machine& machine, LinkClass link) {
  struct Branch {
    Cards group, candidates, tried;
  };
  const auto linked_to = [&](int card, Cards others) {
    std::erase_if(others,
                  [&](int other) { return other == card || class_of(machine.links[card][other]) > link; });
    return others;
  };

  std::vector<Cards> groups;
  std::vector<Branch> branches{{{}, numbers_below(machine.gpus.size()), {}}};
  for (int step = 0; step < max_clique_steps && !branches.empty(); ++step) {
    Branch branch = std::move(branches.back());
    branches.pop_back();
    if (branch.candidates.empty()) {
      std::ranges::sort(branch.group);
      if (branch.tried.empty()) groups.push_back(branch.group);
      continue;
    }
    Cards covered;
    for (const auto* pivots : {&branch.tried, &branch.candidates}) {
      for (const int pivot : *pivots) {
        covered = std::ranges::max(covered, linked_to(pivot, branch.candidates), {}, &Cards::size);
      }
    }
    for (const int card : Cards(branch.candidates)) {
      if (std::ranges::binary_search(covered, card)) continue;
      branches.push_back({branch.group, linked_to(card, branch.candidates), linked_to(card, branch.tried)});
      branches.back().group.push_back(card);
      std::erase(branch.candidates, card);
      branch.tried.push_back(card);
    }
  }
  std::ranges::sort(groups);
  return groups;
}

}  // namespace

LinkClass weakest_link(const Machine& machine, const Cards& cards) {
  auto weakest = LinkClass::NvLink;
  for (const int one : cards) {
    for (const int other : cards) {
      if (one < other) weakest = std::max(weakest, class_of(machine.links[one][other]));
    }
  }
  return weakest;
}

LinkedGroups::LinkedGroups(const Machine& machine) {
  for (const auto link : classes_best_first) groups_[static_cast<int>(link)] = find_groups(machine, link);
  // A card alone has no weak link, even if the search was cut short before it came to that card.
  for (const auto& gpu : machine.gpus) groups_.front().push_back({gpu.index});
}

std::vector<Cards> LinkedGroups::within(const Cards& among, LinkClass link, int count) const {
  std::vector<Cards> parts;
  for (const auto& group : groups_[static_cast<int>(link)]) {
    if (std::ssize(group) < count) continue;
    Cards part;
    std::ranges::set_intersection(group, among, std::back_inserter(part));
    if (std::ssize(part) >= count) parts.push_back(std::move(part));
  }
  return parts;
}

std::optional<LinkClass> LinkedGroups::best_class(const Cards& among, int count) const {
  if (std::ssize(among) < count) return std::nullopt;
  for (const auto link : classes_best_first) {
    if (!within(among, link, count).empty()) return link;
  }
  return std::nullopt;
}

}  // namespace gpuq
