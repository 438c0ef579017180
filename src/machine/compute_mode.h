#pragma once

#include <string_view>

#include "machine/machine.h"

namespace gpuq {

inline constexpr std::string_view exclusive_process_mode = "exclusive-process";

inline bool admits_one_process(const GpuStatus& card) {
  return card.compute_mode == exclusive_process_mode;
}

}  // namespace gpuq
