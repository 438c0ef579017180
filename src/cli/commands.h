#pragma once

// gpuq's own commands, one to a file. Each takes the words after its name and gives the exit status.

#include "syntax/text.h"

namespace gpuq::cli {

// Submitting.
int check(const Words& words);

// Following and controlling jobs.

// The machine.
int topo(const Words& words);
int probe(const Words& words);

// Setting up.

}  // namespace gpuq::cli
