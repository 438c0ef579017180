#include "mps/cards.h"

#include <fmt/core.h>

#include <algorithm>

#include "machine/compute_mode.h"

namespace gpuq::mps {

int most_clients_of(const Gpu& gpu) {
  constexpr int before_volta = 16;
  const auto& kind = gpu.architecture;
  return kind == "kepler" || kind == "maxwell" || kind == "pascal" ? before_volta : most_clients;
}

std::optional<Words> stable_names(const Words& devices, const Words& uuids) {
  Words from_zero;
  while (from_zero.size() < devices.size()) from_zero.push_back(std::to_string(from_zero.size()));
  if (devices == from_zero) return devices;
  if (std::ranges::any_of(uuids, &std::string::empty)) return std::nullopt;
  return uuids;
}

std::string obstacle_to_turns(const Snapshot& snapshot, const Words& uuids) {
  for (const auto& gpu : snapshot.machine.gpus) {
    if (std::ranges::count(uuids, gpu.uuid) == 0 || !admits_one_process(snapshot.status.at(gpu.index)))
      continue;
    return fmt::format(
        "GPU {} is in exclusive-process mode, where runs can share it only through MPS. "
        "Give each run a card, or have root run `nvidia-smi -i {} -c DEFAULT`",
        gpu.index, gpu.uuid);
  }
  return "";
}

}  // namespace gpuq::mps
