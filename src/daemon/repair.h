#pragma once

#include <string>

#include "config/instance.h"

namespace gpuq::daemon {

// Checks the whole database, while no daemon runs. A damaged one is set aside, and a new one made from what
// can be read of it and from the attempts of the jobs that run. Gives an account for the user.
std::string repair_store(const Instance& instance);

// What an earlier daemon found wrong with the database, and the fix. Empty if nothing.
std::string known_damage(const Instance& instance);

}  // namespace gpuq::daemon
