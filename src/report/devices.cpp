#include "report/devices.h"

#include <algorithm>

#include "job/indices.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::report {
namespace {

// As CUDA_VISIBLE_DEVICES names it: by CUDA's number, or by the start of its UUID.
std::optional<int> card_named(std::string_view name, const Allocation& given, const Machine& machine) {
  const auto number = to_integer(name);
  if (const auto& fenced = given.fenced_numbers; number && !fenced.empty()) {
    const auto place = std::ranges::find(fenced, *number) - fenced.begin();
    return place < std::ssize(fenced) ? std::optional(given.gpus.at(place)) : std::nullopt;
  }
  const auto card = std::ranges::find_if(machine.gpus, [&](const Gpu& gpu) {
    return number ? gpu.cuda_index == *number : !name.empty() && gpu.uuid.starts_with(name);
  });
  if (card == machine.gpus.end()) return std::nullopt;
  // The job's own cards keep the numbers that they had then.
  const auto place = std::ranges::find(given.gpu_uuids, card->uuid) - given.gpu_uuids.begin();
  return place < std::ssize(given.gpu_uuids) ? given.gpus.at(place) : card->index;
}

}  // namespace

std::vector<int> cards_used_by(const md::Run& run, const Allocation& given, const Machine& machine) {
  if (run.processes == 0) return {};
  auto devices = run.log.devices;
  if (devices.empty()) {  // KOKKOS gives only a count, and takes the first so many.
    devices = numbers_below(std::min(run.log.gpus_used.value_or(0), max_machine_gpus));
  }
  const auto visible =
      run.visible_devices ? split(*run.visible_devices, ',') : std::vector<std::string_view>();
  std::vector<int> cards;
  for (const int device : devices) {
    if (run.visible_devices && device >= std::ssize(visible)) return {};
    const auto card = run.visible_devices ? card_named(trim(visible[device]), given, machine)
                                          : card_named(std::to_string(device), given, machine);
    if (!card) return {};
    cards.push_back(*card);
  }
  return cards;
}

}  // namespace gpuq::report
