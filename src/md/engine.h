#pragma once

// The MD programs that gpuq knows. Each has a header named after it, and one row in engines.cpp.

#include <span>
#include <string_view>

#include "os/file.h"
#include "syntax/text.h"

namespace gpuq::md {

struct Engine {
  std::string_view name;   // In JSON and stored records, so it never changes: "gromacs".
  std::string_view title;  // For people: "GROMACS".

  // Whether this command, run in `folder`, is a simulation by this program. It may be a running process's
  // arguments. A launcher such as mpirun in front of it is not looked through.
  bool (*recognises)(const Words& command, const Path& folder);
};

std::span<const Engine> engines();

// Null if there is none.
const Engine* engine_named(std::string_view name);
const Engine* engine_of(const Words& command, const Path& folder);

}  // namespace gpuq::md
