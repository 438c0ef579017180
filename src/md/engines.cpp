#include <algorithm>
#include <array>

#include "md/amber.h"
#include "md/engine.h"
#include "md/gromacs.h"
#include "md/lammps.h"
#include "md/launch_plan.h"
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
        .programs = "pmemd.cuda pmemd.cuda.MPI pmemd.MPI pmemd sander",
        .gpu_build = "configure Amber with -DCUDA=TRUE, and run pmemd.cuda",
        .read_build = amber::read_build,
        .plan = amber::plan,
    },
    {
        .name = "gromacs",
        .title = "GROMACS",
        .recognises = gromacs::recognises,
        .programs = "gmx gmx_mpi mdrun mdrun_mpi",
        .gpu_build = "configure GROMACS with -DGMX_GPU=CUDA",
        .question = "-version",
        .read_build = gromacs::read_build,
        .read_input = gromacs::read_input,
        .plan = gromacs::plan,
    },
    {
        .name = "lammps",
        .title = "LAMMPS",
        .recognises = lammps::recognises,
        .programs = "lmp lmp_mpi lmp_serial",
        .gpu_build = "configure LAMMPS with -DPKG_GPU=on -DGPU_API=cuda, or with KOKKOS for CUDA",
        .question = "-h -log none",
        .read_build = lammps::read_build,
        .read_input = lammps::read_input,
        .plan = lammps::plan,
    },
    {
        .name = "namd",
        .title = "NAMD",
        .recognises = namd::recognises,
        .programs = "namd3 namd2",
        .gpu_build = "download one with multicore-CUDA in its name",
        .question = "",
        .read_build = namd::read_build,
        .read_input = namd::read_input,
        .plan = namd::plan,
    },
    {
        .name = "openmm",
        .title = "OpenMM",
        .recognises = openmm::recognises,
        .read_input = openmm::read_input,
        .plan = openmm::plan,
    },
    {
        .name = "matlab",
        .title = "MATLAB",
        .recognises = matlab::recognises,
        .programs = "matlab",
        .read_build = matlab::read_build,
        .plan = plan_any_program,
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
