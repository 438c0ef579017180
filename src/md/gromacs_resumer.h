#pragma once

#include "md/resumer.h"

namespace gpuq::md::gromacs {

// mdrun writes a checkpoint at SIGTERM and at its last step, and goes on from one with `-cpi`.
Resumer resumer();

}  // namespace gpuq::md::gromacs
