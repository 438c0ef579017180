#pragma once

#include <map>
#include <optional>
#include <string>

#include "schedule/placer.h"

namespace gpuq {

// Why the demand could not be met even on the empty machine with every card well, if it could not.
std::optional<Misfit> find_misfit(const Placer& placer, const Demand& demand);

// Of a job that asks for a fraction, if none of the cards that suit it can be shared.
std::optional<Misfit> no_card_to_share(const Demand& demand, const std::map<int, std::string>& unshareable);

}  // namespace gpuq
