#pragma once

// The strings of -R.

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "dialect/lsf/gpu_request.h"
#include "dialect/lsf/selection.h"

namespace gpuq::lsf {

// What each slot is to have, by affinity[].
struct SlotCpus {
  int count = 1;
  bool whole_cores = false;
};

struct Requirements {
  std::map<std::string, Usage<int>> gpus{};  // By the resource's name. They all count the same cards.
  GpuWishes gpu_wishes{};
  std::optional<Usage<Bytes>> memory{};
  std::optional<int> hosts{};
  std::optional<int> slots_per_host{};
  SlotCpus slot_cpus{};
  Words selections{};  // They must all hold.
  bool selects_by_gpus = false;
};

// Adds one -R string to `requirements`.
void read_requirements(std::string_view text, Requirements& requirements, Reading reading);

// Fails if one of the selections is known to rule the host out.
void check_selections(const Words& selections, const HostFacts& host, const LsfSettings& site);

}  // namespace gpuq::lsf
