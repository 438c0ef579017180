#pragma once

#include "doctor/check.h"
#include "md/build.h"

namespace gpuq::doctor {

struct Program {
  const md::Engine* engine = nullptr;
  md::Build build{};
  Words missing_libraries{};
  std::optional<md::MpiLauncher> launcher{};  // One that suits it, if it uses MPI.
};

struct Software {
  std::vector<Program> programs{};
  std::optional<md::MpiLauncher> mpirun{};  // What a script gets by that name.
};

// What is on PATH. Each program is asked about itself, which takes about a second.
Software look_at_software();

Checks check_software(const Software& software, bool machine_has_gpus);

}  // namespace gpuq::doctor
