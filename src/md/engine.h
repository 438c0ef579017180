#pragma once

// The MD programs that gpuq knows. Each has a header named after it, and one row in engines.cpp.

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "os/file.h"
#include "syntax/text.h"

namespace gpuq::md {

struct Build;
struct Seat;
struct Subject;
struct LaunchPlan;

struct Engine {
  std::string_view name;   // In JSON and stored records, so it never changes: "gromacs".
  std::string_view title;  // For people: "GROMACS".

  // Whether this command, run in `folder`, is a simulation by this program. It may be a running process's
  // arguments. A launcher such as mpirun in front of it is not looked through.
  bool (*recognises)(const Words& command, const Path& folder);

  // What its programs are usually called, with blanks between. Empty for a library.
  std::string_view programs = "";

  // How to come by a build that uses GPUs.
  std::string_view gpu_build = "";

  // The arguments that make it describe itself and exit. Null if it is not to be asked.
  const char* question = nullptr;

  // Fills in what the answer tells, or else the program's path. The answer may be empty, or nonsense.
  void (*read_build)(std::string_view answer, Build& build) = nullptr;

  // As much of the run's input as the plan depends on. Null if it depends on none.
  std::optional<std::string> (*read_input)(const Subject& subject) = nullptr;

  // Ranks, threads and devices. Pure.
  LaunchPlan (*plan)(const Subject& subject, const Seat& seat);
};

std::span<const Engine> engines();

// Null if there is none.
const Engine* engine_named(std::string_view name);
const Engine* engine_of(const Words& command, const Path& folder);

}  // namespace gpuq::md
