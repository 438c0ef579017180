#pragma once

#include <vector>

#include "schedule/pool.h"

namespace gpuq {

// Picks `count` cards out of one of `groups`, each of which has that many. In order, it prefers the set that
// parts the fewest free cards from their linked partners, has the better links, has the fewest cards that
// are `short_of_cores`, and has the lowest indices.
Cards choose_cards(const Machine& machine, const Pool& pool, const std::vector<Cards>& groups, int count,
                   const std::vector<bool>& short_of_cores);

}  // namespace gpuq
