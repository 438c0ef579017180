#pragma once

#include <string>

namespace gpuq::os {

// 64 random bits, in hexadecimal.
std::string random_token();

}  // namespace gpuq::os
