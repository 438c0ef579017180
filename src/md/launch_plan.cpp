#include "md/launch_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "job/units.h"
#include "md/command.h"
#include "os/error.h"
#include "syntax/amounts.h"

namespace gpuq::md {
namespace {

bool is_charmrun(const Words& launcher) {
  return program_name(launcher) == "charmrun";
}

// Several processes of a program without MPI are separate runs, each of which gets its share.
std::optional<std::string> separate_copies(const Subject& subject, Seat& seat) {
  const int copies = seat.ranks.value_or(1);
  if (!seat.started || copies == 1 || subject.build.mpi != false) return std::nullopt;
  seat.cpus = std::max(1, seat.cpus / copies);
  seat.cores = std::max(1, seat.cores / copies);
  seat.ranks = seat.tasks = std::nullopt;
  return fmt::format(
      "{} is built without MPI, so this starts {} separate copies of it. If they are meant to be one run, "
      "start one process, or use an MPI build.",
      program_name(subject.command), copies);
}

void warn_of_waste(const Subject& subject, const Seat& seat, LaunchPlan& plan) {
  const auto name = program_name(subject.command);
  const int used = plan.gpus.value_or(seat.gpus);
  if (seat.gpus == 0 && plan.wants_gpu) {
    plan.warnings.push_back(fmt::format(
        "{} is a GPU program, but it has no GPU here, so it will fail or run on the CPU. Ask for one: "
        "--gpus=1, or -R \"rusage[gpu=1]\" with bsub.",
        name));
  } else if (used == 0 && seat.gpus > 0) {
    plan.warnings.push_back(fmt::format("{} will run on the CPU alone and leave {} idle: {}", name,
                                        count_of(seat.gpus, "GPU"), plan.why_fewer));
  } else if (used < seat.gpus) {
    plan.warnings.push_back(fmt::format(
        "{} will use {} of {} GPUs: {}", name, used, seat.gpus,
        plan.why_fewer.empty() ? "it has fewer ranks than that. Ask for fewer GPUs." : plan.why_fewer));
  }
  if (used > 1 && plan.exchanges && seat.nodes > 1) {
    plan.warnings.emplace_back(
        "GPUs on different nodes will exchange data over the network at every step, which is seldom faster "
        "than one node. Compare the two, or give each node a run of its own with `gpuq farm`.");
  } else if (used > 1 && plan.exchanges && seat.p2p == false) {
    plan.warnings.emplace_back(
        "these GPUs have no peer-to-peer link, so they exchange data through the host and may be hardly "
        "faster than one. Run a separate simulation on each, or submit with `#GPUQ --links=p2p`.");
  }
}

void warn_of_pinning(const Words& launcher, LaunchPlan& plan) {
  const auto unit = flag_value(launcher, {"--bind-to", "-bind-to"}).value_or("none");
  if (unit == "none") return;
  plan.warnings.push_back(
      fmt::format("binding to {} may count from the machine's first core, not the job's, "
                  "and so stack this job on another. Remove that option of {}.",
                  unit, program_name(launcher)));
}

void warn_of_prefix(const Words& command, LaunchPlan& plan) {
  const Flags prefixes{"env", "time", "timeout", "nice", "nohup", "taskset", "numactl", "stdbuf"};
  if (command.size() == 1 || std::ranges::count(prefixes, program_name(command)) == 0) return;
  plan.warnings.push_back(
      fmt::format("a program behind {0} is not recognised, so it gets no flags. Put {0} first on the line.",
                  program_name(command)));
}

void keep_mpi_in_place(Mpi mpi, const Seat& seat, LaunchPlan& plan) {
  if (seat.nodes > 1) return;
  // MVAPICH2 has MPICH's launcher and library, and does not always say whose they are.
  auto settings = mpi_settings(mpi == Mpi::Mpich ? Mpi::Mvapich : mpi);
  const auto has = [&](const char* name) { return seat.environment.contains(name); };
  const bool scheduler_is_real = !has("GPUQ_JOB_ID") || has("GPUQ_HOSTS");
  if (scheduler_is_real && (has("SLURM_NODELIST") || has("LSB_MCPU_HOSTS")))
    settings.merge(one_host_settings(mpi));
  for (const auto& [name, value] : settings) suggest(name, value, seat, plan);
  // Open MPI 4 otherwise kills the ranks a second after it has passed on SIGTERM.
  if (plan.saves_when_ended && mpi == Mpi::OpenMpi)
    suggest("OMPI_MCA_odls_base_sigkill_timeout", "5", seat, plan);
}

}  // namespace

LaunchPlan plan_launch(const Subject& subject, Seat seat) {
  const bool own_mpirun = !subject.launcher.empty() && !is_charmrun(subject.launcher);
  if (const auto ranks = own_mpirun ? ranks_of_launcher(subject.launcher) : std::nullopt) {
    if (seat.ranks && seat.ranks != ranks)
      fail("{} is given {} ranks, but the run is to have {}. Give one count.", subject.launcher[0], *ranks,
           *seat.ranks);
    seat.ranks = ranks;
    seat.started = true;
  }
  const auto copies = separate_copies(subject, seat);
  auto plan = (subject.engine != nullptr ? subject.engine->plan : plan_any_program)(subject, seat);
  if (plan.processes > 1 && subject.build.mpi == false) {
    fail("{} is built without MPI, so it cannot have {} ranks. Use an MPI build, or leave out --ranks.",
         program_name(subject.command), plan.processes);
  }
  if (copies) plan.warnings.push_back(*copies);
  warn_of_waste(subject, seat, plan);
  warn_of_prefix(subject.command, plan);

  if (own_mpirun) {
    auto launcher = subject.launcher;
    if (!seat.started) launcher.insert(launcher.end(), {"-np", std::to_string(plan.processes)});
    plan.command.insert(plan.command.begin(), launcher.begin(), launcher.end());
    warn_of_pinning(launcher, plan);
  }
  const auto linked = subject.build.library ? subject.build.library->mpi : Mpi::Unknown;
  if (own_mpirun) {
    keep_mpi_in_place(linked, seat, plan);
  } else if (subject.build.mpi == true && linked != Mpi::OpenMpi && (seat.started || plan.processes == 1)) {
    // MVAPICH2 pins a process from within, whatever started it.
    suggest("MV2_ENABLE_AFFINITY", "0", seat, plan);
  }
  if (seat.started || own_mpirun) plan.processes = 1;
  return plan;
}

void start_by(const MpiLauncher& launcher, const Seat& seat, LaunchPlan& plan) {
  // Under MPICH and Intel MPI, every rank would inherit the batch script's SLURM_LOCALID and take card 0.
  const bool lacks_local_rank =
      plan.reads_local_rank && (launcher.mpi == Mpi::Mpich || launcher.mpi == Mpi::Intel);
  // To any launcher, a lone colon starts another program's command.
  if (lacks_local_rank || std::ranges::count(plan.command, ":") > 0) {
    const auto* const numbering = lacks_local_rank ? "export SLURM_LOCALID=$MPI_LOCALRANKID; " : "";
    plan.command = {"/bin/sh", "-c", fmt::format("{}exec {}", numbering, shell_join(plan.command))};
  }
  plan.command.insert(plan.command.begin(), {launcher.program, "-np", std::to_string(plan.processes)});
  keep_mpi_in_place(launcher.mpi, seat, plan);
}

std::optional<int> ranks_of_launcher(const Words& launcher) {
  // The first, since `nice -n 10` or `taskset -c 3` may follow.
  const auto counts = flag_values(launcher, {"-np", "-n", "--np", "--n", "-c"});
  return counts.empty() ? std::nullopt : to_count(counts.front());
}

LaunchPlan plan_any_program(const Subject& subject, const Seat& seat) {
  // Of gmx_mpi's tools, only mdrun can use ranks.
  const bool parallel = subject.build.mpi == true && !is_build_of(subject.command, "gmx");
  const int usual = parallel ? seat.tasks.value_or(std::max(seat.gpus, seat.nodes)) : 1;
  LaunchPlan plan{.command = subject.command, .processes = seat.ranks.value_or(usual)};
  if (subject.cpu_only) {
    plan.gpus = 0;
    plan.why_fewer = "it was told to use none. Ask for no GPU.";
  }
  // A lone program may be a script, and GROMACS refuses an -ntomp that differs from this.
  if (plan.processes > 1)
    suggest("OMP_NUM_THREADS", std::to_string(threads_for_each(plan.processes, seat)), seat, plan);
  return plan;
}

int cpu_ranks(const Seat& seat) {
  return seat.tasks.value_or(seat.cores);
}

int threads_for_each(int ranks, const Seat& seat) {
  return std::max(1, seat.cpus / ranks);
}

int on_each_node(int count, const Seat& seat) {
  return divide_up(count, seat.nodes);
}

void suggest(const std::string& name, const std::string& value, const Seat& seat, LaunchPlan& plan) {
  if (!seat.environment.contains(name)) plan.variables[name] = value;
}

int whole_multiple(int count, int unit) {
  return std::max(1, count / unit) * unit;
}

}  // namespace gpuq::md
