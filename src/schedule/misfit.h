#pragma once

#include <optional>

#include "schedule/placer.h"

namespace gpuq {

// Why the demand could not be met even on the empty machine with every card well, if it could not.
std::optional<Misfit> find_misfit(const Placer& placer, const Demand& demand);

}  // namespace gpuq
