#include "launch/grant.h"

#include <algorithm>

#include "config/instance.h"
#include "launch/terms.h"
#include "machine/look.h"
#include "mps/control.h"
#include "os/affinity.h"
#include "schedule/linked_groups.h"
#include "schedule/pool.h"
#include "syntax/amounts.h"

namespace gpuq::launch {
namespace {

constexpr const char* devices_variable = "CUDA_VISIBLE_DEVICES";

Machine this_machine() {
  return look_at_machine(Instance::from_environment().machine).machine;
}

bool is_uuid_of(std::string_view device, std::string_view uuid) {
  return device.starts_with("GPU-") && uuid.starts_with(device);
}

// A script may give each of several runs some of the job's cards, but none of another job's.
std::optional<std::vector<step::Card>> cards_among(const std::vector<step::Card>& pool,
                                                   const Words& devices) {
  std::vector<step::Card> cards;
  for (const auto& device : devices) {
    const auto card = std::ranges::find_if(
        pool, [&](const step::Card& each) { return each.device == device || is_uuid_of(device, each.uuid); });
    if (card == pool.end()) return std::nullopt;
    cards.push_back(*card);
  }
  return cards;
}

Grant grant_in_job(const step::Site& site, const char* visible) {
  Grant grant{.resources = {.cards = site.pool.cards, .cpus = usable_cpus()}};
  auto& cards = grant.resources.cards;
  if (const auto named = visible != nullptr ? cards_among(cards, devices_in(visible)) : std::nullopt) {
    cards = *named;
  } else {
    grant.variables[devices_variable] = step::card_devices(cards);
    grant.warnings.push_back(fmt::format(
        "{} was {}, which reaches beyond this job's cards, so it is set back to '{}'. Remove that setting.",
        devices_variable, visible != nullptr ? fmt::format("'{}'", visible) : "unset",
        step::card_devices(cards)));
  }
  // A farm has shared out the CPUs already.
  const auto whole = site.attempt.start_mark().value_or(StartMark{}).allocation;
  if (!cards.empty() && cards.size() < whole.gpus.size() && !os::variable("GPUQ_FARM_TASK"))
    grant.fair_cpus = static_cast<int>(whole.allowed_cpus.size() * cards.size() / whole.gpus.size());
  if (cards.size() > 1) grant.link = link_between(cards, this_machine());
  return grant;
}

// Where Slurm hides the other cards, even the driver numbers the job's from 0.
void restore_slurms_numbers(std::vector<step::Card>& cards) {
  const auto list = os::variable("SLURM_STEP_GPUS").value_or(os::variable("SLURM_JOB_GPUS").value_or(""));
  const auto numbers = split(list, ',');
  if (numbers.size() != cards.size()) return;
  for (std::size_t at = 0; at < cards.size(); ++at)
    cards[at].number = static_cast<int>(to_integer(numbers[at]).value_or(cards[at].number));
}

Grant grant_of_scheduler(const Words& devices) {
  Grant grant{.resources = {.cpus = usable_cpus()}};
  if (devices.empty()) return grant;
  const auto machine = this_machine();
  auto& cards = grant.resources.cards;
  for (const auto& device : devices) {
    const auto index = to_integer(device);
    const auto gpu = std::ranges::find_if(machine.gpus, [&](const Gpu& each) {
      return each.cuda_index == index || is_uuid_of(device, each.uuid);
    });
    cards.push_back(gpu != machine.gpus.end() ? step::Card{gpu->index, gpu->uuid, device}
                                              : step::Card{static_cast<int>(index.value_or(-1)), "", device});
  }
  grant.link = link_between(cards, machine);
  // Slurm numbers a step's cards without regard to the job's MPS daemon, which has numbers of its own.
  if (mps::own_pipe_folder() && os::variable("SLURM_STEP_ID") &&
      std::ranges::count(cards, "", &step::Card::uuid) == 0) {
    for (auto& card : cards) card.device = card.uuid;
    grant.variables[devices_variable] = step::card_devices(cards);
  }
  if (cards.size() == machine.gpus.size()) restore_slurms_numbers(cards);
  if (cards.size() < machine.gpus.size() && std::cmp_equal(grant.resources.cpus.size(), count_cpus(machine)))
    grant.fair_cpus = static_cast<int>(grant.resources.cpus.size() * cards.size() / machine.gpus.size());
  return grant;
}

}  // namespace

std::optional<Grant> given_grant() {
  const char* visible = std::getenv(devices_variable);
  if (const auto site = step::Site::from_environment()) return grant_in_job(*site, visible);
  if (visible != nullptr) return grant_of_scheduler(devices_in(visible));
  return std::nullopt;
}

void narrow(Grant& grant, std::size_t cards) {
  auto& kept = grant.resources.cards;
  if (cards >= kept.size()) return;
  kept.resize(cards);
  grant.variables[devices_variable] = step::card_devices(kept);
  grant.link = cards > 1 ? link_between(kept, this_machine()) : std::nullopt;
}

std::optional<LinkClass> link_between(const std::vector<step::Card>& cards, const Machine& machine) {
  Cards indices;
  for (const auto& card : cards) {
    const auto gpu = std::ranges::find(machine.gpus, card.uuid, &Gpu::uuid);
    if (gpu == machine.gpus.end()) return std::nullopt;
    indices.push_back(gpu->index);
  }
  std::ranges::sort(indices);
  return indices.size() > 1 ? std::optional(weakest_link(machine, indices)) : std::nullopt;
}

std::vector<int> usable_cpus() {
  auto allowed = os::allowed_cpus();
  const auto listed = os::variable("GPUQ_CPUS");
  if (!listed) return allowed;
  auto given = parse_ranges(*listed);
  // `taskset` may have narrowed them further. A described machine's CPUs need not exist.
  return !os::variable("GPUQ_MACHINE") && std::ranges::includes(given, allowed) ? allowed : given;
}

}  // namespace gpuq::launch
