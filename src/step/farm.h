#pragma once

#include <functional>
#include <optional>

#include "step/lanes.h"
#include "syntax/command_list.h"

namespace gpuq::step {

// A command that was started. Its number counts from 1, in the list's order.
struct FarmRun {
  std::size_t number = 0;
  std::size_t lane = 0;
  Time started{};
  Time ended{};
  int status = 0;  // As a shell reports it.
};

struct Farm {
  std::vector<ListedCommand> commands{};
  std::vector<Lane> lanes{};
  Path output_folder{};  // Each command writes to NUMBER.out there. Empty for the farm's own streams.
  bool halt_on_failure = false;
  bool shares_cards = false;             // Several lanes have the same.
  std::function<void()> before_start{};  // If it fails, no more commands start.
  std::function<void(const FarmRun&)> on_start{};
  std::function<void(const FarmRun&)> on_end{};
};

// Starts each command, as a step, on the next lane to fall free, and returns when the last has ended. After a
// signal that asks it to end, which it gives, it starts no more.
std::optional<int> run_farm(const Site& site, const Farm& farm);

}  // namespace gpuq::step
