#pragma once

#include <functional>
#include <optional>

#include "machine/machine.h"

namespace gpuq {

// Runs `read` in a child process, and passes on its machine or its failure. Nothing if it crashed.
std::optional<Machine> read_in_isolation(const std::function<Machine()>& read);

}  // namespace gpuq
