#pragma once

#include <string>

#include "machine/machine.h"

namespace gpuq {

// It computes for its clients. The kernel cuts a name to 15 bytes, which are these.
inline bool is_mps_server(const GpuStatus::Process& process) {
  return process.name.find("nvidia-cuda-mps") != std::string::npos;
}

}  // namespace gpuq
