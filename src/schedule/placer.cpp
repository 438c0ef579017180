#include "schedule/placer.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "schedule/card_choice.h"

namespace gpuq {

Placer::Placer(Machine machine) : machine_(std::move(machine)), groups_(machine_), cores_(machine_) {}

std::optional<Placement> Placer::place(const Demand& demand, const Pool& pool) const {
  const auto& request = demand.request;
  if (!has_cores(request, pool) || request.memory > pool.free_memory()) return std::nullopt;
  Placement placement{.cards = best_free_cards(demand, pool), .card_parts = request.card_parts};
  placement.memory = memory_for(request, placement.cards);
  if (std::ssize(placement.cards) < request.gpus || placement.memory > pool.free_memory())
    return std::nullopt;
  placement.cores = cores_.choose(placement.cards, core_need(machine_, request), pool);
  if (!request.cpus) {
    placement.spare_cores = request.card_parts > 0 ? cores_.part_of_share(placement, pool)
                                                   : cores_.free_shares(placement.cards, pool);
  }
  return placement;
}

Shortage Placer::shortage(const Demand& demand, const Pool& pool) const {
  const auto cards = best_free_cards(demand, pool);
  const Bytes memory = memory_for(demand.request, cards);
  return {.cards = std::ssize(cards) < demand.request.gpus,
          .cores = !has_cores(demand.request, pool),
          .memory = memory > pool.free_memory() ? std::optional(memory) : std::nullopt};
}

bool Placer::can_place(const Demand& demand, LinkClass link, const Pool& pool) const {
  const int count = demand.request.gpus;
  return has_cores(demand.request, pool) && most_memory(demand) <= pool.free_memory() &&
         (count == 0 || !groups_.within(pool.open_to(demand.request, demand.suitable), link, count).empty());
}

Bytes Placer::default_memory(int card) const {
  // Capped, so that defaults alone never keep a card idle.
  const Bytes most = machine_.memory / 2 / std::ssize(machine_.gpus);
  const Bytes size = machine_.gpus[card].memory.value_or(most);
  return std::min(size + size / 5, most);
}

Bytes Placer::most_memory(const Demand& demand) const {
  if (demand.request.memory) return *demand.request.memory;
  auto largest = demand.suitable;
  std::ranges::sort(largest, std::greater(), [&](int card) { return default_memory(card); });
  largest.resize(demand.request.gpus);
  return memory_for(demand.request, largest);
}

Allocation Placer::allocation(const Placement& placement) const {
  Cores allowed;
  std::ranges::set_union(placement.cores, placement.spare_cores, std::back_inserter(allowed));
  Allocation allocation{.gpus = placement.cards,
                        .cpus = cpus_of(machine_, placement.cores),
                        .allowed_cpus = cpus_of(machine_, allowed),
                        .memory = placement.memory,
                        .card_parts = placement.card_parts};
  for (const int card : placement.cards) allocation.gpu_uuids.push_back(machine_.gpus[card].uuid);
  if (placement.cards.size() > 1) allocation.link = name_of(weakest_link(machine_, placement.cards));
  return allocation;
}

// None if too few are free.
Cards Placer::best_free_cards(const Demand& demand, const Pool& pool) const {
  const int count = demand.request.gpus;
  if (count == 0) return {};
  const auto free = pool.open_to(demand.request, demand.suitable);
  // The fullest card with room, so that whole ones stay free for as long as they can.
  const auto fullest = std::ranges::min_element(free, {}, [&](int card) { return pool.free_parts(card); });
  if (fullest != free.end() && pool.is_card_shared(*fullest)) return {*fullest};
  const auto link = groups_.best_class(free, count);
  if (!link) return {};
  const int cpus_a_card = divide_up(demand.request.cpus.value_or(1), count);
  std::vector<bool> short_of_cores(machine_.gpus.size());
  for (const int card : free) short_of_cores[card] = cores_.free_near_cpus(card, pool) < cpus_a_card;
  return choose_cards(machine_, pool, groups_.within(free, *link, count), count, short_of_cores);
}

bool Placer::has_cores(const Request& request, const Pool& pool) const {
  const auto need = core_need(machine_, request);
  return need.count <= need.free_in(pool);
}

Bytes Placer::memory_for(const Request& request, const Cards& cards) const {
  if (request.memory) return *request.memory;
  Bytes total = 0;
  for (const int card : cards) total += default_memory(card);
  return part_of_size(total, request.card_parts);
}

}  // namespace gpuq
