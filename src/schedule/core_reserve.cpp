#include "schedule/core_reserve.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "syntax/card_share.h"

namespace gpuq {
namespace {

// Half of a card's even share. Few MD runs gain from more than eight cores a card.
int usual_reserve(const Machine& machine) {
  if (machine.gpus.empty()) return 0;
  return std::clamp(static_cast<int>(machine.cores.size() / machine.gpus.size() / 2), 1, 8);
}

}  // namespace

CoreReserve::CoreReserve(const Placer& placer, const ReserveRules& rules)
    : placer_(placer),
      cores_a_card_(rules.cores.value_or(usual_reserve(placer.machine()))),
      memory_a_card_(rules.memory) {}

Pool CoreReserve::withheld_from(Pool pool) const {
  for (const auto& gpu : placer_.machine().gpus) {
    const int room = pool.free_parts(gpu.index);
    if (room < least_card_parts) continue;
    // To the nearest core, so that a sliver of a card keeps none back.
    const auto cores = ((std::int64_t{cores_a_card_} * room) + (parts_of_a_card / 2)) / parts_of_a_card;
    const auto memory = memory_a_card_.value_or(placer_.default_memory(gpu.index));
    const Placement kept{.cores = placer_.cores().nearest_free(gpu.index, static_cast<int>(cores), pool),
                         .memory = room == parts_of_a_card ? memory : part_of_size(memory, room)};
    pool.claim(kept, {.waiting = true});
  }
  return pool;
}

bool CoreReserve::yields_to(const Demand& demand, const Pool& pool) const {
  Pool emptied = pool;
  emptied.release_jobs_without_cards();
  const auto need = core_need(placer_.machine(), demand.request);
  const bool can_take_their_place = need.count <= need.free_in(emptied) - need.free_in(pool) &&
                                    placer_.most_memory(demand) <= emptied.free_memory() - pool.free_memory();
  return !can_take_their_place &&
         !placer_.can_place(demand, LinkClass::Far, withheld_from(std::move(emptied)));
}

}  // namespace gpuq
