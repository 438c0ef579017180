#pragma once

// How an installed program was built.

#include <optional>
#include <set>
#include <string>

#include "md/engine.h"
#include "md/mpi.h"

namespace gpuq::md {

// What is not known is empty.
struct Build {
  Path program{};
  std::string version{};      // "2022.5", "29 Sep 2021 - Update 2".
  std::optional<bool> gpu{};  // Whether it can compute on a GPU.
  std::string gpu_support{};  // How, for people: "CUDA", "KOKKOS (CUDA)".
  std::optional<bool> mpi{};  // Whether a launcher can make one run of several processes. Not thread-MPI.
  std::optional<MpiLibrary> library{};
  std::set<std::string, std::less<>> features{};  // For its engine's own use.
};

// From the program's path, the libraries that it links and, if its engine has a question, its answer. That
// takes a second or so. With no engine, only MPI is looked for.
Build inspect_build(const Engine* engine, const Path& program);

// From the path alone.
Build guess_build(const Engine* engine, const Path& program);

// The engine's usual programs, as far as they are on PATH.
std::vector<Path> installed_programs(const Engine& engine);

}  // namespace gpuq::md
