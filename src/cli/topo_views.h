#pragma once

// What `gpuq topo` prints. The snapshot has a status for every card.

#include <string>

#include "machine/machine.h"

namespace gpuq::cli {

std::string draw_machine(const Snapshot& snapshot);

void print_machine_json(const Snapshot& snapshot);

}  // namespace gpuq::cli
