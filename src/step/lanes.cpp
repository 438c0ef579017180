#include "step/lanes.h"

#include <algorithm>
#include <map>
#include <utility>

#include "schedule/card_choice.h"
#include "schedule/linked_groups.h"

namespace gpuq::step {
namespace {

using Threads = std::vector<int>;

const Gpu* find_gpu(const Machine& machine, const Card& card) {
  const auto found = std::ranges::find(machine.gpus, card.uuid, &Gpu::uuid);
  return found == machine.gpus.end() ? nullptr : &*found;
}

std::vector<Threads> cores_among(const Machine& machine, std::vector<int> cpus) {
  std::ranges::sort(cpus);
  std::vector<Threads> cores;
  for (const auto& core : machine.cores) {
    Threads threads;
    std::ranges::copy_if(core.cpus, std::back_inserter(threads),
                         [&](int cpu) { return std::ranges::binary_search(cpus, cpu); });
    if (!threads.empty()) cores.push_back(std::move(threads));
  }
  if (cores.empty())
    std::ranges::transform(cpus, std::back_inserter(cores), [](int cpu) { return Threads{cpu}; });
  return cores;
}

std::vector<Lane> in_given_order(const std::vector<Card>& cards, std::size_t each) {
  std::vector<Lane> lanes(cards.size() / each);
  for (std::size_t at = 0; at < lanes.size() * each; ++at)
    lanes[at / each].resources.cards.push_back(cards[at]);
  return lanes;
}

// As the queue would place that many jobs, one after another, on a machine that had only these cards.
std::vector<Lane> by_links(const Machine& machine, const std::map<int, Card>& cards, int each) {
  std::map<int, std::string> unavailable;
  Cards own;
  for (const auto& gpu : machine.gpus) {
    if (cards.contains(gpu.index))
      own.push_back(gpu.index);
    else
      unavailable[gpu.index] = "is not the job's";
  }
  Pool pool(machine, {}, unavailable);
  const LinkedGroups groups(machine);
  std::vector<Lane> lanes;
  while (const auto link = groups.best_class(pool.free(own), each)) {
    const auto chosen = choose_cards(machine, pool, groups.within(pool.free(own), *link, each), each,
                                     std::vector<bool>(machine.gpus.size()));
    pool.claim({.cards = chosen}, {});
    lanes.push_back({.link = link});
    for (const int index : chosen) lanes.back().resources.cards.push_back(cards.at(index));
  }
  return lanes;
}

void share_out_cores(const Machine& machine, std::vector<Threads> cores, std::vector<Lane>& lanes) {
  const auto share = cores.size() / lanes.size();
  if (share == 0) {
    for (std::size_t at = 0; at < lanes.size(); ++at)
      lanes[at].resources.cpus = cores[at * cores.size() / lanes.size()];
    return;
  }
  // Every lane has its near cores before any takes a far one.
  std::vector<std::size_t> taken(lanes.size());
  for (const bool only_near : {true, false}) {
    for (std::size_t at = 0; at < lanes.size(); ++at) {
      auto& [cards, cpus] = lanes[at].resources;
      const auto* gpu = find_gpu(machine, cards.front());
      for (auto& core : cores) {
        if (core.empty() || taken[at] == share) continue;
        if (only_near && (gpu == nullptr || !std::ranges::binary_search(gpu->near_cpus, core.front())))
          continue;
        std::ranges::copy(std::exchange(core, {}), std::back_inserter(cpus));
        ++taken[at];
      }
    }
  }
}

Threads part_of(const Machine& machine, const Threads& cpus, std::size_t part, std::size_t parts) {
  auto units = cores_among(machine, cpus);
  if (units.size() < parts) {
    units.clear();
    std::ranges::transform(cpus, std::back_inserter(units), [](int cpu) { return Threads{cpu}; });
  }
  if (units.size() < parts) return units.at(part % units.size());
  const auto each = units.size() / parts;
  Threads own;
  for (auto at = part * each; at < (part + 1) * each; ++at)
    std::ranges::copy(units[at], std::back_inserter(own));
  return own;
}

}  // namespace

std::vector<Lane> card_lanes(const Machine& machine, const Resources& pool, std::size_t cards) {
  std::map<int, Card> known;
  for (const auto& card : pool.cards) {
    if (const auto* gpu = find_gpu(machine, card)) known.emplace(gpu->index, card);
  }
  auto lanes = cards > 1 && known.size() == pool.cards.size()
                   ? by_links(machine, known, static_cast<int>(cards))
                   : in_given_order(pool.cards, cards);
  if (!lanes.empty()) share_out_cores(machine, cores_among(machine, pool.cpus), lanes);
  return lanes;
}

std::vector<Lane> split_lanes(const Machine& machine, const std::vector<Lane>& lanes, std::size_t count) {
  if (count == 1) return lanes;
  std::vector<Lane> narrow;
  for (std::size_t part = 0; part < count; ++part) {
    for (const auto& lane : lanes)
      narrow.emplace_back(lane).resources.cpus = part_of(machine, lane.resources.cpus, part, count);
  }
  return narrow;
}

std::vector<Lane> cpu_lanes(const Machine& machine, const Resources& pool, std::optional<std::size_t> cpus) {
  std::vector<Lane> lanes;
  Threads gathered;
  for (const auto& core : cores_among(machine, pool.cpus)) {
    for (const int cpu : core) {
      gathered.push_back(cpu);
      if (cpus ? gathered.size() == *cpus : cpu == core.back())
        lanes.push_back({.resources = {.cpus = std::exchange(gathered, {})}});
    }
  }
  return lanes;
}

}  // namespace gpuq::step
