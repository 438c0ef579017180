#include "cli/card_watch.h"

#include "backend/daemon_client.h"
#include "config/settings_in_force.h"
#include "machine/look.h"
#include "supervisor/lease.h"
#include "supervisor/lease_folder.h"

namespace gpuq::cli {
namespace {

// LSF's daemons start an elim with no HOME.
Instance instance_if_any() {
  const bool has_one = os::variable("HOME") || os::variable("GPUQ_HOME") || os::variable("GPUQ_MACHINE");
  return has_one ? Instance::from_environment() : Instance{};
}

CardStanding standing_of(const Gpu& gpu, const GpuStatus& status, const Path& lease_folder) {
  CardStanding card{gpu, status, status.problem};
  if (!card.obstacle.empty()) return card;
  const auto lessee = lessee_of(gpu, lease_folder);
  card.leased_by_launcher = lessee == Lessee::Launcher;
  card.obstacle = lessee == Lessee::Queue ? "is allocated to a job" : obstacle_to(gpu, status, lease_folder);
  return card;
}

}  // namespace

CardWatch::CardWatch() : instance_(instance_if_any()), settings_(settings_in_force(instance_)) {}

std::vector<CardStanding> CardWatch::look(Milliseconds patience) {
  const auto seen = snapshot(patience);
  const auto& machine = seen.machine;
  if (machine.gpus.empty())
    fail("no GPU was found{}", machine.driver_problem.empty() ? "" : ": " + machine.driver_problem);
  const auto lease_folder = lease_folder_of(instance_, settings_);
  std::vector<CardStanding> cards;
  cards.reserve(machine.gpus.size());
  for (const auto& gpu : machine.gpus)
    cards.push_back(standing_of(gpu, seen.status.at(gpu.index), lease_folder));

  // Only a queue knows which cards are drained, and which simulated ones it has given out.
  const DaemonClient queue(instance_);
  if (!instance_.state.empty() &&
      (machine.simulated() ? exists(instance_.database()) : queue.status().has_value())) {
    const auto use = queue.call(protocol::Inspect{});
    for (std::size_t at = 0; at < std::min(cards.size(), use.gpus.size()); ++at) {
      const auto& card = use.gpus[at];
      if (card.job) cards[at].obstacle = "is allocated to a job";
      if (!card.job && (card.drain || use.drain)) {
        cards[at].obstacle = card.obstacle;
        cards[at].leased_by_launcher = false;
      }
    }
  }
  return cards;
}

Snapshot CardWatch::snapshot(Milliseconds patience) {
  if (instance_.machine) return look_at_machine(instance_.machine);
  auto probe = probe_ ? *std::exchange(probe_, std::nullopt) : Probe();
  auto seen = probe.ask_and_wait(patience);
  if (probe.busy()) probe_ = std::move(probe);
  return seen;
}

}  // namespace gpuq::cli
