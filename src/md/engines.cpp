#include <algorithm>
#include <array>

#include "md/amber.h"
#include "md/engine.h"
#include "md/gromacs.h"
#include "md/lammps.h"
#include "md/matlab.h"
#include "md/namd.h"
#include "md/openmm.h"

namespace gpuq::md {
namespace {

constexpr auto engine_table = std::to_array<Engine>({
    {
        .name = "amber",
        .title = "Amber",
        .recognises = amber::recognises,
    },
    {
        .name = "gromacs",
        .title = "GROMACS",
        .recognises = gromacs::recognises,
    },
    {
        .name = "lammps",
        .title = "LAMMPS",
        .recognises = lammps::recognises,
    },
    {
        .name = "namd",
        .title = "NAMD",
        .recognises = namd::recognises,
    },
    {
        .name = "openmm",
        .title = "OpenMM",
        .recognises = openmm::recognises,
    },
    {
        .name = "matlab",
        .title = "MATLAB",
        .recognises = matlab::recognises,
    },
});

}  // namespace

std::span<const Engine> engines() {
  return engine_table;
}

const Engine* engine_named(std::string_view name) {
  const auto* found = std::ranges::find(engine_table, name, &Engine::name);
  return found == engine_table.end() ? nullptr : found;
}

const Engine* engine_of(const Words& command, const Path& folder) {
  const auto* found = std::ranges::find_if(
      engine_table, [&](const Engine& each) { return each.recognises(command, folder); });
  return found == engine_table.end() ? nullptr : found;
}

}  // namespace gpuq::md
