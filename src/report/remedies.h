#pragma once

// Changes that each MD program spells in its own way. `engine` may be empty.

#include <optional>
#include <string>
#include <string_view>

namespace gpuq::report {

// So that it starts no more threads than it has CPUs.
std::string thread_fix(std::string_view engine, int ranks, std::optional<int> cpus);

// So that it has work for this many GPUs. It begins with "Or".
std::string spreading_fix(std::string_view engine, int gpus);

// How to take up a run where it stopped. Empty if that is not known.
std::string continuation(std::string_view engine);

}  // namespace gpuq::report
