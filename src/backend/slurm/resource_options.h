#pragma once

#include "backend/slurm/layout.h"
#include "syntax/slurm_options.h"

namespace gpuq::cluster {

// Nodes, tasks, CPUs, GPUs, memory, hosts and features, but for what the job says in Slurm's own words.
void add_resources(const JobSpec& spec, const Layout& layout, SlurmOptions& options);

// Slurm hands out any free cards, however far apart. All that a user can ask for is cards of one socket, and
// only where gres.conf gives their Cores. Adds that to the otherwise complete options, or says why not.
void ask_for_linked_cards(const JobSpec& spec, const Layout& layout, SlurmOptions& options, Words& notices);

}  // namespace gpuq::cluster
