#pragma once

// What `gpuq topo` prints. The snapshot has a status for every card.

#include <string>
#include <string_view>

#include "machine/machine.h"

namespace gpuq::cli {

std::string draw_machine(const Snapshot& snapshot);

// The lines of gres.conf and slurm.conf for `nodes`, a list in Slurm's form, if each is like this machine.
std::string slurm_configuration(const Machine& machine, std::string_view nodes);

void print_machine_json(const Snapshot& snapshot);

}  // namespace gpuq::cli
