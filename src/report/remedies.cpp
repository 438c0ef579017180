#include "report/remedies.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "job/indices.h"
#include "md/mdrun_advice.h"

namespace gpuq::report {

std::string thread_fix(const md::RunLog& log, std::optional<int> cpus) {
  const auto& engine = log.engine;
  const auto all = cpus ? std::to_string(*cpus) : "N";
  auto change = fmt::format("start at most {0} workers at once, or `export OMP_NUM_THREADS={0}`", all);
  if (engine == "gromacs") {
    change = (cpus ? md::mdrun::to_fit_cpus(log, *cpus) : "give mdrun N threads in all") +
             ", with OMP_NUM_THREADS unset";
  } else if (engine == "lammps" || engine == "amber") {
    change = fmt::format("use `mpirun -n {}`, with `OMP_NUM_THREADS=1`", all);
  } else if (engine == "namd") {
    change = fmt::format("give NAMD `+p{}`", all);
  } else if (engine == "openmm") {
    change = fmt::format("`export OPENMM_CPU_THREADS={}`", all);
  }
  return fmt::format("To fit {}, {}.", cpus ? "the job's CPUs" : "the N CPUs that the run has to itself",
                     change);
}

std::string simulated_cpus_fix(const std::string& fewer_threads) {
  return "The machine is simulated, and the job has fewer real CPUs than it was given. " + fewer_threads;
}

std::string continuation(const md::RunLog& log) {
  const auto& engine = log.engine;
  if (engine == "gromacs")
    return fmt::format("To go on from the checkpoint, {}.", md::mdrun::to_continue(log));
  if (engine == "amber") {
    return "To go on, give the restart file to `-c`, and set `irest=1, ntx=5` and the remaining `nstlim`.";
  }
  if (engine == "lammps") return "To go on from a restart file, use `read_restart` and `run N upto`.";
  if (engine == "namd") return "To go on, read the .restart files and set `firstTimestep`.";
  if (engine == "openmm") return "To go on from a checkpoint, call `simulation.loadCheckpoint()`.";
  return "";
}

bool can_be_carried(const md::RunLog& log) {
  return !log.minimisation && !log.replica && (log.engine == "gromacs" || log.engine == "amber");
}

std::string spreading_fix(const md::RunLog& log, int gpus) {
  const auto& engine = log.engine;
  if (engine == "gromacs")
    return fmt::format("Or spread the run over them all: {}.", md::mdrun::to_use_gpus(log, gpus));
  if (engine == "lammps") {
    return fmt::format("Or use them all: `mpirun -n {0}`, with `-k on g {0}` or `-pk gpu {0}`.", gpus);
  }
  if (engine == "namd") {
    const auto devices = numbers_below(std::min(gpus, 64));
    return fmt::format("Or use them all: `+devices {}`, with at least `+p{}`.", fmt::join(devices, ","),
                       gpus);
  }
  return "Or run a separate simulation on each, as separate jobs.";
}

}  // namespace gpuq::report
