#include "schedule/placer.h"

#include <algorithm>

#include "schedule/card_choice.h"

namespace gpuq {

Placer::Placer(Machine machine) : machine_(std::move(machine)), groups_(machine_), cores_(machine_) {}

std::optional<Placement> Placer::place(const Demand& demand, const Pool& pool) const {
  const auto& request = demand.request;
  if (!has_cores(request, pool)) return std::nullopt;
  Placement placement{.cards = best_free_cards(demand, pool)};
  placement.memory = memory_for(request, placement.cards);
  if (std::ssize(placement.cards) < request.gpus || placement.memory > pool.free_memory())
    return std::nullopt;
  placement.cores = cores_.choose(placement.cards, request.cpus, pool);
  if (!request.cpus) placement.spare_cores = cores_.free_shares(placement.cards, pool);
  return placement;
}

Shortage Placer::shortage(const Demand& demand, const Pool& pool) const {
  const auto cards = best_free_cards(demand, pool);
  const Bytes memory = memory_for(demand.request, cards);
  return {.cards = std::ssize(cards) < demand.request.gpus,
          .cores = !has_cores(demand.request, pool),
          .memory = memory > pool.free_memory() ? std::optional(memory) : std::nullopt};
}

Placement Placer::place_later(const Demand& demand, LinkClass link, const Pool& pool) const {
  const auto& request = demand.request;
  // Of equals, always the first: a job that went to and fro between two groups might never get either.
  Cards cards = std::ranges::max(groups_.within(pool.usable(demand.suitable), link, request.gpus), {},
                                 [&](const Cards& group) { return pool.free(group).size(); });
  std::ranges::sort(cards, {}, [&](int card) { return std::pair(!pool.is_card_free(card), card); });
  cards.resize(request.gpus);
  std::ranges::sort(cards);
  return {.cards = cards,
          .cores = cores_.choose(cards, request.cpus, pool),
          .memory = memory_for(request, cards)};
}

Allocation Placer::allocation(const Placement& placement) const {
  Cores allowed;
  std::ranges::set_union(placement.cores, placement.spare_cores, std::back_inserter(allowed));
  Allocation allocation{.gpus = placement.cards,
                        .cpus = cpus_of(machine_, placement.cores),
                        .allowed_cpus = cpus_of(machine_, allowed),
                        .memory = placement.memory};
  for (const int card : placement.cards) allocation.gpu_uuids.push_back(machine_.gpus[card].uuid);
  if (placement.cards.size() > 1) allocation.link = name_of(weakest_link(machine_, placement.cards));
  return allocation;
}

// None if too few are free.
Cards Placer::best_free_cards(const Demand& demand, const Pool& pool) const {
  const int count = demand.request.gpus;
  if (count == 0) return {};
  const auto free = pool.free(demand.suitable);
  const auto link = groups_.best_class(free, count);
  if (!link) return {};
  const int cpus_a_card = (demand.request.cpus.value_or(1) + count - 1) / count;
  std::vector<bool> short_of_cores(machine_.gpus.size());
  for (const int card : free) short_of_cores[card] = cores_.free_near_cpus(card, pool) < cpus_a_card;
  return choose_cards(machine_, pool, groups_.within(free, *link, count), count, short_of_cores);
}

bool Placer::has_cores(const Request& request, const Pool& pool) const {
  return request.cpus ? *request.cpus <= pool.free_cpus()
                      : default_core_count(machine_, request.gpus) <= pool.free_cores();
}

Bytes Placer::memory_for(const Request& request, const Cards& cards) const {
  if (request.memory) return *request.memory;
  Bytes total = 0;
  for (const int card : cards) {
    // Capped, so that defaults alone never keep a card idle.
    const Bytes most = machine_.memory / 2 / std::ssize(machine_.gpus);
    const Bytes size = machine_.gpus[card].memory.value_or(most);
    total += std::min(size + size / 5, most);
  }
  return total;
}

}  // namespace gpuq
