#pragma once

#include <string_view>

namespace gpuq::md {

// Whether a script or command line runs several simulations that seldom talk to each other, as replica
// exchange does. Unlike one simulation, those lose little by lying on several nodes.
bool runs_replicas(std::string_view commands);

}  // namespace gpuq::md
