#pragma once

// Reads the keys of gpuq.toml that choose the back end and set up the Slurm one.

#include <optional>
#include <string_view>

#include "config/slurm_settings.h"

namespace gpuq {

class TomlValue;

// "local" or "slurm", in any case.
std::optional<BackendKind> backend_named(std::string_view name);

BackendKind backend_setting(const TomlValue& value);
SlurmSettings slurm_setting(const TomlValue& table);

// Only that key, so that a mistake in another does not stop a user from seeing jobs.
std::optional<BackendKind> read_backend_setting(const Path& file);

}  // namespace gpuq
