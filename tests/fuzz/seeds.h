#pragma once

// The inputs that fuzzing starts from. In seeds/TARGET.txt, a line `== PARSER` opens one, in which \xNN is a
// byte. `== PARSER FILES` makes one for each of the source tree's files that match, with the file at its end.

#include <string>
#include <vector>

#include "fuzz/target.h"

namespace gpuq::fuzz {

std::vector<std::string> seeds_of(const Target& target);

// Those that once showed a fault, from finds/TARGET.txt.
std::vector<std::string> finds_of(const Target& target);

}  // namespace gpuq::fuzz
