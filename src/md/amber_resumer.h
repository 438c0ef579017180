#pragma once

#include "md/resumer.h"

namespace gpuq::md::amber {

// Amber saves nothing on a signal. It goes on from its last sound restart file, as amber_parts.h describes.
Resumer resumer();

}  // namespace gpuq::md::amber
