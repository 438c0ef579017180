#pragma once

// Architectures are named in lower case, as in "ampere". The name is empty where it is not known.

#include <string>
#include <string_view>

namespace gpuq {

std::string architecture_of_capability(int major, int minor);

// From a product's name, "GeForce RTX 3090", or a chip's, "GA102".
std::string architecture_of_model(std::string_view model);

}  // namespace gpuq
