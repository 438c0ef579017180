#pragma once

#include "config/instance.h"

namespace gpuq {

// Where this user's own queue for the instance's machine keeps its files, or would if there were no other.
Path personal_state_folder(const Instance& instance);

}  // namespace gpuq
