#pragma once

#include <optional>
#include <string>

#include "machine/machine.h"

namespace gpuq {

// One look, for a command that needs no daemon: at the described machine, or else at this one. There is a
// status for every card.
Snapshot look_at_machine(const std::optional<std::string>& description);

}  // namespace gpuq
