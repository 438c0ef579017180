#pragma once

#include <string>
#include <vector>

#include "job/units.h"

namespace gpuq {

// What a job was given. CPUs are the operating system's numbers for hardware threads.
struct Allocation {
  std::vector<int> gpus{};               // The machine's own numbers when the job started, ascending.
  std::vector<std::string> gpu_uuids{};  // The same cards, by the name that survives renumbering.
  std::vector<int> cpus{};               // Reserved: whole cores that no other job has reserved.
  std::vector<int> allowed_cpus{};       // Where the job may run: `cpus`, and perhaps its cards' spare cores.
  Bytes memory = 0;
  std::string link{};  // The weakest link between its GPUs, such as "NVLink" or "P2P"; empty below two.
  // Behind a fence that hides the other cards, the number that CUDA gives each of `gpus`. Otherwise empty.
  std::vector<int> fenced_numbers{};
  int card_parts = 0;  // As in its Request.

  bool operator==(const Allocation&) const = default;
};

}  // namespace gpuq
