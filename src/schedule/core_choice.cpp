#include "schedule/core_choice.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "job/indices.h"

namespace gpuq {
namespace {

std::vector<bool> near_cores(const Machine& machine, const Gpu& gpu) {
  std::vector<bool> near(machine.cores.size(), gpu.near_cpus.empty());
  for (const int core : cores_of(machine, gpu.near_cpus)) near[core] = true;
  return near;
}

template <typename Rank>
Cores free_cores_by(const Pool& pool, Rank rank) {
  std::vector<std::pair<decltype(rank(0)), int>> ranked;
  for (int core = 0; core < std::ssize(pool.core_claims()); ++core) {
    if (pool.is_core_free(core)) ranked.emplace_back(rank(core), core);
  }
  std::ranges::sort(ranked);
  Cores cores(ranked.size());
  std::ranges::transform(ranked, cores.begin(), [](const auto& entry) { return entry.second; });
  return cores;
}

}  // namespace

CoreLayout::CoreLayout(const Machine& machine) : machine_(&machine), owner_(machine.cores.size()) {
  std::vector<Cards> neighbours(machine.cores.size());
  for (const auto& gpu : machine.gpus) {
    const auto& near = near_.emplace_back(near_cores(machine, gpu));
    // A container may have none of a card's near cores. Its jobs still need a share.
    const bool has_none = std::ranges::count(near, true) == 0;
    for (int core = 0; core < std::ssize(near); ++core) {
      if (near[core] || has_none) neighbours[core].push_back(gpu.index);
    }
  }
  std::map<Cards, Cores> neighbourhoods;
  for (int core = 0; core < std::ssize(neighbours); ++core) {
    if (!neighbours[core].empty()) neighbourhoods[neighbours[core]].push_back(core);
  }
  for (const auto& [cards, cores] : neighbourhoods) {
    for (std::size_t i = 0; i < cores.size(); ++i) owner_[cores[i]] = cards[i * cards.size() / cores.size()];
  }
  for (const auto& gpu : machine.gpus) {
    auto& cores = nearest_first_.emplace_back(numbers_below(machine.cores.size()));
    std::ranges::sort(cores, {}, [&](int core) {
      const bool is_guest = owner_[core] != gpu.index;
      return std::tuple(distance(gpu.index, {}, core), is_guest, is_guest ? -core : core);
    });
  }
}

bool CoreLayout::is_near_any(const Cards& cards, int core) const {
  return std::ranges::any_of(cards, [&](int card) { return is_near(card, core); });
}

int CoreLayout::free_near_cpus(int card, const Pool& pool) const {
  std::size_t count = 0;
  for (int core = 0; core < std::ssize(owner_); ++core) {
    if (is_near(card, core) && pool.is_core_free(core)) count += machine_->cores[core].cpus.size();
  }
  return static_cast<int>(count);
}

Cores CoreLayout::choose(const Cards& cards, CoreNeed need, const Pool& pool) const {
  if (need.count == 0) return {};
  auto lists = preferences(cards, pool);
  for (auto& list : lists) std::ranges::reverse(list);
  std::vector<bool> taken(owner_.size());
  Cores cores;
  // The cards pick in turn, so that each has cores of its own.
  int missing = need.count;
  while (missing > 0) {
    auto& list = lists[cores.size() % lists.size()];
    while (taken[list.back()]) list.pop_back();
    taken[cores.emplace_back(list.back())] = true;
    missing -= need.is_in_cpus ? static_cast<int>(machine_->cores[cores.back()].cpus.size()) : 1;
  }
  std::ranges::sort(cores);
  return cores;
}

Cores CoreLayout::nearest_free(int card, int count, const Pool& pool) const {
  Cores cores;
  for (const int core : nearest_first_[card]) {
    if (std::ssize(cores) == count) break;
    if (pool.is_core_free(core)) cores.push_back(core);
  }
  std::ranges::sort(cores);
  return cores;
}

Cores CoreLayout::free_shares(const Cards& cards, const Pool& pool) const {
  Cores cores;
  for (int core = 0; core < std::ssize(owner_); ++core) {
    if (pool.is_core_free(core) && is_in_share(cards, core)) cores.push_back(core);
  }
  return cores;
}

Cores CoreLayout::part_of_share(const Placement& placement, const Pool& pool) const {
  const auto due =
      std::ranges::count(owner_, placement.cards.front()) * placement.card_parts / parts_of_a_card;
  auto cores = placement.cores;
  for (const int core : free_shares(placement.cards, pool)) {
    if (std::ssize(cores) < due && !pool.is_core_lent(core) &&
        !std::ranges::binary_search(placement.cores, core))
      cores.push_back(core);
  }
  std::ranges::sort(cores);
  return cores;
}

bool CoreLayout::is_in_share(const Cards& cards, int core) const {
  return owner_[core] && std::ranges::binary_search(cards, *owner_[core]);
}

// How far a core is from `card`, which is one of the job's `cards`.
int CoreLayout::distance(int card, const Cards& cards, int core) const {
  if (is_near(card, core)) return 0;
  if (is_near_any(cards, core)) return 1;
  return machine_->gpus[card].socket == machine_->cores[core].socket ? 2 : 3;
}

// Marks a near core for each card that stays free, to be taken last.
std::vector<bool> CoreLayout::cores_for_other_cards(const Cards& cards, const Pool& pool) const {
  std::vector<bool> marked(owner_.size());
  for (int card = 0; card < std::ssize(near_); ++card) {
    if (!pool.is_card_free(card) || std::ranges::binary_search(cards, card)) continue;
    std::optional<int> best;
    for (int core = 0; core < std::ssize(owner_); ++core) {
      if (!pool.is_core_free(core) || !is_near(card, core) || marked[core]) continue;
      if (!best || (owner_[core] == card && owner_[*best] != card)) best = core;
    }
    if (best) marked[*best] = true;
  }
  return marked;
}

// The free cores, best first: a list for each card, or one for a job without cards.
std::vector<Cores> CoreLayout::preferences(const Cards& cards, const Pool& pool) const {
  const auto for_others = cores_for_other_cards(cards, pool);
  // Cards and their shares fill from the front, so a guest in a share starts from the back.
  const auto intrusion = [&](int core) {
    return std::tuple(for_others[core], pool.is_core_lent(core), owner_[core].has_value(),
                      owner_[core] ? -core : core);
  };
  if (cards.empty()) return {free_cores_by(pool, intrusion)};
  std::vector<Cores> lists;
  for (const int card : cards) {
    lists.push_back(free_cores_by(pool, [&](int core) {
      const bool is_guest = !is_in_share(cards, core);
      const bool is_a_sharers = !is_guest && pool.is_card_shared(card) && pool.is_core_lent(core);
      return std::tuple(distance(card, cards, core), owner_[core] != card, is_guest, is_a_sharers,
                        is_guest ? intrusion(core) : decltype(intrusion(core)){});
    }));
  }
  return lists;
}

CoreNeed core_need(const Machine& machine, const Request& request) {
  if (request.cpus) return {.count = *request.cpus, .is_in_cpus = true};
  return {.count = std::clamp(request.gpus, 1, static_cast<int>(machine.cores.size()))};
}

}  // namespace gpuq
