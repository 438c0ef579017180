#pragma once

#include "md/engine.h"

namespace gpuq::md::matlab {

bool recognises(const Words& command, const Path& folder);
void read_build(std::string_view answer, Build& build);

}  // namespace gpuq::md::matlab
