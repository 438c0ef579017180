#include "launch/launch.h"

#include "cli/commands.h"
#include "cli/usage.h"
#include "launch/stage.h"
#include "md/asking.h"
#include "os/error.h"
#include "syntax/amounts.h"
#include "syntax/terminal.h"

namespace gpuq::cli {
namespace {

constexpr Usage launch_usage{
    .synopsis = "launch [OPTION...] PROGRAM [ARG...]",
    .about =
        "Starts Amber, GROMACS, LAMMPS, NAMD, OpenMM, MATLAB or any other program on the job's cards and\n"
        "CPUs. It chooses ranks, threads, device flags and the MPI launcher, except where you have, and\n"
        "warns of waste. Where no scheduler has given out cards, it leases free ones.",
    .examples = "gpuq launch gmx mdrun -deffnm water\ngpuq launch --dry-run pmemd.cuda.MPI -O -i md.in",
};

// "GPUs 2,3 (P2P) and 8 CPUs of n33"
std::string place_text(const launch::Launch& run) {
  if (run.seat.nodes > 1) {
    return fmt::format("{} and {} of {} nodes",
                       run.seat.gpus == 0 ? "no GPU" : count_of(run.seat.gpus, "GPU"),
                       count_of(run.seat.cpus, "CPU"), run.seat.nodes);
  }
  const auto& link = run.grant.link;
  const auto cards = run.seat.gpus == 0
                         ? "no GPU"
                         : fmt::format("GPU{} {}{}", run.seat.gpus > 1 ? "s" : "", launch::card_names(run),
                                       link ? fmt::format(" ({})", name_of(*link)) : "");
  return fmt::format("{} and {} of {}", cards, count_of(run.seat.cpus, "CPU"),
                     os::variable("GPUQ_MACHINE") ? "a simulated machine" : os::host_name());
}

// As it could be typed.
std::string command_text(const md::LaunchPlan& plan) {
  std::string text;
  for (const auto& [name, value] : plan.variables) text += fmt::format("{}={} ", name, shell_quote(value));
  return text + shell_join(plan.command);
}

}  // namespace

int launch_program(const Words& words) {
  launch::Wishes wishes;
  const auto command = parse_arguments(
      launch_usage,
      {flag("dry-run", 0, "print the cards and the command, and start nothing", wishes.dry_run),
       {"gpus", 'g', "N", "use N of the job's cards; outside a job, lease N instead of one",
        [&](const std::string& value) { wishes.gpus = parse_count(value, 0); }},
       {"ranks", 'n', "N", "start N ranks",
        [&](const std::string& value) { wishes.ranks = parse_count(value, 1); }}},
      words, Operands::EndOptions);
  if (command.empty()) fail_usage(launch_usage, "name the program to start");

  auto subject = launch::examine(command, wishes);
  if (!wishes.dry_run) launch::enter_stage(subject);
  auto run = launch::prepare(subject, wishes);
  if (!md::locate(subject.command.front())) {
    run.plan.warnings.push_back(fmt::format(
        "there is no program '{}' here, so this plan goes by its name alone", subject.command.front()));
  }
  if (run.speaks) {
    for (const auto& warning : run.plan.warnings) tell("gpuq", "warning", warning);
  }
  if (wishes.dry_run) {
    if (run.speaks) fmt::print("# {}\n{}\n", printable(place_text(run)), printable(command_text(run.plan)));
    return 0;
  }
  // Standard output is the program's own.
  if (run.speaks) {
    tell("gpuq", "using", place_text(run));
    tell("gpuq", "running", command_text(run.plan));
  }
  launch::become(run);
}

}  // namespace gpuq::cli
