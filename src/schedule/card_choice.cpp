#include "schedule/card_choice.h"

#include <algorithm>
#include <array>
#include <functional>

namespace gpuq {
namespace {

// What speaks against a set of cards, weightiest first. Each term is a sum over cards or over pairs of
// them, so that a set's cost can be kept up to date as it grows.
enum Term {
  // Links between the set and the free cards that it leaves behind.
  CutNvLink,
  CutSwitch,  // P2P under one PCIe switch, as on a K80 board.
  CutP2p,
  CutSocket,
  // Links within the set.
  WeakClass,
  FewNvLinks,
  LongPath,
  ShortOfCores,
  TermCount,
};
using Cost = std::array<int, TermCount>;

void add_cut(Cost& cost, const Link& link, int times) {
  switch (class_of(link)) {
    case LinkClass::NvLink: cost[CutNvLink] += times; break;
    case LinkClass::P2p: cost[link.path == PciPath::Switch ? CutSwitch : CutP2p] += times; break;
    case LinkClass::SameSocket: cost[CutSocket] += times; break;
    case LinkClass::Far: break;
  }
}

struct Candidate {
  Cost added_cost{};
  int card = 0;

  // The link to a card that has joined the set was counted as cut at both its ends, and no longer would be.
  void join(const Link& link) {
    add_cut(added_cost, link, -2);
    added_cost[WeakClass] += static_cast<int>(class_of(link));
    added_cost[FewNvLinks] -= link.nvlinks;
    added_cost[LongPath] += static_cast<int>(link.path);
  }
};

// Enough to start from every card of every group on a real machine. It bounds the search on stranger ones.
constexpr std::size_t max_seeds = 512;

using CostedSet = std::pair<Cost, Cards>;

// Starts from one candidate, and adds whichever costs least until there are enough.
CostedSet grow_set(const Machine& machine, std::vector<Candidate> candidates, std::size_t seed, int count) {
  Cost cost{};
  Cards cards;
  for (auto next = candidates.begin() + static_cast<std::ptrdiff_t>(seed); std::ssize(cards) < count;
       next = std::ranges::min_element(candidates, {}, &Candidate::added_cost)) {
    std::ranges::transform(cost, next->added_cost, cost.begin(), std::plus());
    cards.push_back(next->card);
    candidates.erase(next);
    for (auto& candidate : candidates) candidate.join(machine.links[cards.back()][candidate.card]);
  }
  std::ranges::sort(cards);
  return {cost, cards};
}

Cost cost_alone(const Machine& machine, const Pool& pool, int card) {
  Cost cost{};
  for (const auto& other : machine.gpus) {
    if (other.index != card && pool.is_card_free(other.index)) {
      add_cut(cost, machine.links[card][other.index], 1);
    }
  }
  return cost;
}

}  // namespace

Cards choose_cards(const Machine& machine, const Pool& pool, const std::vector<Cards>& groups, int count,
                   const std::vector<bool>& short_of_cores) {
  std::vector<Candidate> alone;
  for (const auto& gpu : machine.gpus) {
    alone.push_back({cost_alone(machine, pool, gpu.index), gpu.index});
    alone.back().added_cost[ShortOfCores] = short_of_cores[gpu.index] ? 1 : 0;
  }
  const auto seeds_a_group = std::max<std::size_t>(max_seeds / groups.size(), 1);
  std::optional<CostedSet> best;
  for (const auto& group : groups) {
    std::vector<Candidate> candidates(group.size());
    std::ranges::transform(group, candidates.begin(), [&](int card) { return alone[card]; });
    const std::size_t seeds = std::ssize(group) == count ? 1 : std::min(group.size(), seeds_a_group);
    for (std::size_t seed = 0; seed < seeds; ++seed) {
      auto grown = grow_set(machine, candidates, seed, count);
      if (!best || grown < *best) best = std::move(grown);
    }
  }
  return best.value().second;
}

}  // namespace gpuq
