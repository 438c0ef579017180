#pragma once

// The settings for fair share and limits.

#include "config/settings.h"
#include "syntax/toml.h"

namespace gpuq {

// From the top table.
void read_sharing(const TomlValue& table, Settings& settings);

// From a partition's table.
void read_sharing(const TomlValue& table, QueueRules& queue);

}  // namespace gpuq
