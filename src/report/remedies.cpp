#include "report/remedies.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace gpuq::report {

std::string thread_fix(std::string_view engine, int ranks, std::optional<int> cpus) {
  const auto all = cpus ? std::to_string(*cpus) : "N";
  const auto each = cpus ? std::to_string(std::max(*cpus / std::max(ranks, 1), 1)) : "N";
  auto change = fmt::format("start at most {0} workers at once, or `export OMP_NUM_THREADS={0}`", all);
  if (ranks > cpus.value_or(ranks) || engine == "lammps" || engine == "amber") {
    change = fmt::format("use `mpirun -n {}`, with `OMP_NUM_THREADS=1`", all);
    if (engine == "gromacs")
      change = fmt::format("give mdrun `-ntmpi {0} -ntomp 1`, or `mpirun -n {0}` for gmx_mpi", all);
  } else if (engine == "gromacs") {
    change =
        ranks > 1 ? fmt::format("give mdrun `-ntomp {}`", each) : fmt::format("give mdrun `-nt {}`", all);
    change += " in place of its present thread count";
  } else if (engine == "namd") {
    change = fmt::format("give NAMD `+p{}`", all);
  } else if (engine == "openmm") {
    change = fmt::format("`export OPENMM_CPU_THREADS={}`", all);
  }
  return fmt::format("To fit {}, {}.", cpus ? "the job's CPUs" : "the N CPUs that the run has to itself",
                     change);
}

std::string continuation(std::string_view engine) {
  if (engine == "gromacs")
    return "To go on from the checkpoint, run the same command with `-cpi` and its .cpt file.";
  if (engine == "amber") {
    return "To go on, give the restart file to `-c`, and set `irest=1, ntx=5` and the remaining `nstlim`.";
  }
  if (engine == "lammps") return "To go on from a restart file, use `read_restart` and `run N upto`.";
  if (engine == "namd") return "To go on, read the .restart files and set `firstTimestep`.";
  if (engine == "openmm") return "To go on from a checkpoint, call `simulation.loadCheckpoint()`.";
  return "";
}

std::string spreading_fix(std::string_view engine, int gpus) {
  if (engine == "gromacs") {
    return fmt::format(
        "Or use them all: `-ntmpi {0} -nb gpu -pme gpu -npme 1`, or for gmx_mpi, `mpirun -n {0}` "
        "in place of `-ntmpi`.",
        gpus);
  }
  if (engine == "lammps") {
    return fmt::format("Or use them all: `mpirun -n {0}`, with `-k on g {0}` or `-pk gpu {0}`.", gpus);
  }
  if (engine == "namd") {
    std::vector<int> devices(std::min(gpus, 64));
    std::iota(devices.begin(), devices.end(), 0);
    return fmt::format("Or use them all: `+devices {}`, with at least `+p{}`.", fmt::join(devices, ","),
                       gpus);
  }
  return "Or run a separate simulation on each, as separate jobs.";
}

}  // namespace gpuq::report
