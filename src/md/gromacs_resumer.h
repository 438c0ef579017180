#pragma once

#include "md/resumer.h"

namespace gpuq::md::gromacs {

// mdrun writes a checkpoint at SIGTERM and at its last step, and goes on from one with `-cpi`.
Resumer resumer();

// Fails if a flag of mdrun's would leave no checkpoint to go on from.
void refuse_flags_against_checkpoints(const Words& command);

}  // namespace gpuq::md::gromacs
