#pragma once

#include <memory>

#include "backend/backend.h"
#include "config/instance.h"
#include "config/slurm_settings.h"

namespace gpuq::cluster {

// Hands jobs to a real Slurm. It has no daemon: each call runs one or two of Slurm's commands.
std::unique_ptr<Backend> slurm_backend(const Instance& instance);

// Where this user's jobs on this cluster keep their files.
Path shared_folder(const Instance& instance, const SlurmSettings& settings);

}  // namespace gpuq::cluster
