#include "daemon/drains.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "machine/unreadable.h"
#include "syntax/sharing_text.h"

namespace gpuq::daemon {
namespace {

// It is repeated for each waiting job in a listing.
constexpr std::size_t max_drain_reason = 256;

}  // namespace

Drains::Drains(Store& store, const Machine& machine) {
  for (const auto& [uuid, drain] : store.drains()) {
    const auto gpu = std::ranges::find(machine.gpus, uuid, &Gpu::uuid);
    if (uuid.empty()) {
      of_machine = drain;
    } else if (gpu != machine.gpus.end()) {
      of_cards[gpu->index] = drain;
    }
  }
}

std::map<int, std::string> Drains::added_to(std::map<int, std::string> obstacles) const {
  for (const auto& [card, drain] : of_cards) {
    auto& obstacle = obstacles[card];
    obstacle += (obstacle.empty() ? "is " : ", and is ") + drain_text(drain);
  }
  return obstacles;
}

std::string set_drains(const DrainOrder& order, const std::string& user, const Machine& machine,
                       Store& store) {
  if (order.reason && order.reason->size() > max_drain_reason)
    return fmt::format("a reason can be at most {} bytes long", max_drain_reason);
  std::set<std::string> targets(order.gpus.begin(), order.gpus.end());
  for (const auto& uuid : targets) {
    if (uuid.empty() || uuid.starts_with(unreadable_uuid))
      return "a card whose UUID is not known cannot be drained or resumed; try again when `gpuq gpus` can "
             "read it";
    if (std::ranges::count(machine.gpus, uuid, &Gpu::uuid) == 0) return "this machine has no card " + uuid;
  }
  if (targets.empty()) targets.emplace();
  const auto drain = order.reason ? std::optional(Drain{*order.reason, user, current_time()}) : std::nullopt;
  for (const auto& target : targets) store.set_drain(target, drain);
  return "";
}

}  // namespace gpuq::daemon
