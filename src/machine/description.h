#pragma once

#include <string>

#include "machine/machine.h"

namespace gpuq {

// Reads a described machine: "demo", or the path of a file in gpuq's TOML format, hwloc's XML, or the
// pasted output of `nvidia-smi topo -m` or `lspci -tv`.
Machine read_description(const std::string& source);

}  // namespace gpuq
