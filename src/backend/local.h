#pragma once

#include <memory>

#include "backend/backend.h"
#include "config/instance.h"

namespace gpuq {

// Runs jobs on this machine, through the instance's daemon.
std::unique_ptr<Backend> local_backend(Instance instance);

}  // namespace gpuq
