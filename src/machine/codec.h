#pragma once

// How machines are written to the probe's pipe and the daemon's socket.

#include "job/codec.h"
#include "machine/machine.h"

namespace gpuq {

GPUQ_DECLARE_JSON(Core);
GPUQ_DECLARE_JSON(Gpu);
GPUQ_DECLARE_JSON(Link);
GPUQ_DECLARE_JSON(Machine);
GPUQ_DECLARE_JSON(GpuStatus::Process);
GPUQ_DECLARE_JSON(GpuStatus);
GPUQ_DECLARE_JSON(Snapshot);

}  // namespace gpuq
