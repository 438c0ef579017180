#pragma once

#include "os/file.h"

namespace gpuq::os {

// Where the running program was installed. After an upgrade, its successor is there.
Path program_path();

}  // namespace gpuq::os
