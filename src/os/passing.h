#pragma once

// Descriptors that travel over a Unix socket, with one byte to carry them.

#include <vector>

#include "os/fd.h"

namespace gpuq::os {

// False if the peer has gone.
bool send_descriptors(const Fd& socket, const std::vector<int>& descriptors);

// Those of one message. None if the peer has gone, or if they do not all fit in this process.
std::vector<Fd> receive_descriptors(const Fd& socket);

}  // namespace gpuq::os
