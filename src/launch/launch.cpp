#include "launch/launch.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "launch/leasing.h"
#include "launch/slurm_span.h"
#include "md/command.h"
#include "os/error.h"
#include "os/spawn.h"
#include "step/cores.h"
#include "step/slurm_step.h"

namespace gpuq::launch {
namespace {

// For the whole run, even where this process is one rank of it.
int cpus_of_run(const Grant& grant, const Terms& terms) {
  const auto own = static_cast<int>(grant.resources.cpus.size());
  if (terms.ranks > 1) {
    const bool in_step = terms.cpus_are_exact || os::variable("SLURM_STEPID") || !os::variable("GPUQ_CPUS");
    return in_step ? terms.cpus.value_or(own) : own;
  }
  // gpuq may let a job run on more CPUs than it asked for. Another scheduler's unbound job may not.
  if (os::variable("GPUQ_CPUS")) {
    const int asked = terms.cpus_are_exact ? terms.cpus.value() : own;
    return std::min({own, asked, grant.fair_cpus.value_or(own)});
  }
  return std::min(own, terms.cpus.value_or(grant.fair_cpus.value_or(own)));
}

md::Seat seat_of(const Grant& grant, const Terms& terms, const Wishes& wishes) {
  const auto& cpus = grant.resources.cpus;
  md::Seat seat{.gpus = static_cast<int>(grant.resources.cards.size()),
                .cpus = std::max(1, cpus_of_run(grant, terms)),
                .tasks = terms.tasks,
                .ranks = wishes.ranks,
                .environment = os::current_environment()};
  if (grant.link) seat.p2p = *grant.link <= LinkClass::P2p;
  const auto cores = std::ssize(step::one_per_core(step::core_by_core(cpus)));
  seat.cores =
      std::max(1, static_cast<int>(seat.cpus * cores / std::max<std::ptrdiff_t>(std::ssize(cpus), 1)));
  if (terms.ranks == 1) {
    // With a share of a gpuq job's cards goes a share of its tasks.
    if (grant.fair_cpus && os::variable("GPUQ_CPUS") && seat.tasks > seat.cpus) seat.tasks = seat.cpus;
    return seat;
  }
  if (wishes.ranks && wishes.ranks != terms.ranks)
    fail("--ranks={} cannot be met: this is one of {} ranks that were started already", *wishes.ranks,
         terms.ranks);
  seat.ranks = terms.ranks;
  seat.started = true;
  seat.gpus_split = seat.gpus > 0 && seat.gpus < terms.gpus_of_all_ranks;
  return seat;
}

// As many as the program would use.
int cards_to_lease(const md::Subject& subject, const Terms& terms, const Wishes& wishes) {
  if (wishes.gpus) return *wishes.gpus;
  auto seat = seat_of({.resources = {.cpus = usable_cpus()}}, terms, wishes);
  seat.gpus = wishes.gpus_to_lease;
  return md::plan_launch(subject, seat).gpus.value_or(seat.gpus);
}

Grant find_grant(const md::Subject& subject, const Terms& terms, const Wishes& wishes) {
  if (auto grant = given_grant()) {
    const auto cards = grant->resources.cards.size();
    if (std::cmp_greater(wishes.gpus.value_or(0), cards))
      fail("--gpus={} is more than the {} given here. Ask for more when submitting.", *wishes.gpus,
           count_of(cards, "GPU"));
    if (wishes.gpus) narrow(*grant, *wishes.gpus);
    return std::move(*grant);
  }
  const int cards = cards_to_lease(subject, terms, wishes);
  // Some might wait for ever for the cards of others, which wait for them.
  if (cards > 0 && terms.ranks > 1 && subject.build.mpi == true)
    fail(
        "the ranks of one run cannot lease GPUs one by one. "
        "Let one gpuq launch start them, without srun or mpirun.");
  auto grant =
      lease_cards({.cards = cards, .needs_gpus = wishes.gpus.has_value(), .dry_run = wishes.dry_run});
  if (!grant.resources.cards.empty() && os::variable("SLURM_JOB_ID")) {
    grant.warnings.emplace_back(
        "Slurm gave this job no GPU, and knows nothing of leases. "
        "If it gives out GPUs on this host, ask it for them with --gres=gpu:N.");
  }
  return grant;
}

md::MpiLauncher launcher_for(const md::Subject& subject, int ranks) {
  const auto& library = subject.build.library;
  if (const auto launcher = md::find_mpi_launcher(library)) return *launcher;
  fail(
      "{} is to run as {}, but no mpirun or mpiexec of {} is on PATH. "
      "Load the MPI that it was built with.",
      md::program_name(subject.command), count_of(ranks, "rank"),
      md::name_of(library ? library->mpi : md::Mpi::Unknown));
}

// In a Slurm step that offers no PMIx, as that of `srun --pty bash` may not, Open MPI refuses to start by
// itself.
bool lone_rank_needs_launcher(const md::Subject& subject, const md::Seat& seat) {
  const auto& library = subject.build.library;
  return library && library->mpi == md::Mpi::OpenMpi && subject.launcher.empty() && !seat.started &&
         seat.environment.contains("SLURM_STEP_ID") && !seat.environment.contains("PMIX_RANK");
}

// charmrun is kept to one host, since it would go through ssh.
bool can_span_nodes(const md::Subject& subject) {
  return subject.build.mpi == true && md::program_name(subject.launcher) != "charmrun";
}

}  // namespace

Launch prepare(const md::Subject& subject, const Wishes& wishes) {
  step::defer_to_slurm_step();
  const auto terms = read_terms(os::current_environment());
  const auto span = slurm_span();
  if (terms.hosts > 1 && !span) {
    fail(
        "the job spans {} hosts, but without Slurm's srun gpuq starts a run on one. "
        "Submit with -N 1, or -R \"span[hosts=1]\" to LSF.",
        terms.hosts);
  }
  Launch launch{.grant = find_grant(subject, terms, wishes)};
  launch.seat = seat_of(launch.grant, terms, wishes);
  launch.speaks = terms.rank == 0 || launch.seat.gpus_split;
  const bool spans = span && can_span_nodes(subject);
  if (spans) widen(launch.seat, *span);
  auto& plan = launch.plan = md::plan_launch(subject, launch.seat);
  if (span && !spans && !launch.seat.started) {
    plan.warnings.push_back(
        fmt::format("{} has no MPI to reach other nodes by, so it leaves {} of the job's {} idle. "
                    "Ask for one node, or use an MPI build.",
                    md::program_name(subject.command), terms.hosts - 1, terms.hosts));
  }
  const auto& library = subject.build.library;
  const bool by_srun =
      spans && plan.processes > 1 && start_by_srun(*span, library ? library->mpi : md::Mpi::Unknown, plan);
  if (!by_srun && (plan.processes > 1 || lone_rank_needs_launcher(subject, launch.seat)))
    md::start_by(launcher_for(subject, plan.processes), launch.seat, plan);
  plan.variables.insert(launch.grant.variables.begin(), launch.grant.variables.end());
  plan.warnings.insert(plan.warnings.begin(), launch.grant.warnings.begin(), launch.grant.warnings.end());
  return launch;
}

std::string card_names(const Launch& launch) {
  Words names;
  for (const auto& card : launch.grant.resources.cards)
    names.push_back(card.number < 0 ? card.device : std::to_string(card.number));
  return fmt::to_string(fmt::join(names, ","));
}

void become(const Launch& launch) {
  auto environment = launch.seat.environment;
  for (const auto& [name, value] : launch.plan.variables) environment[name] = value;
  const auto variables = os::assignments(environment);
  const auto& command = launch.plan.command;
  std::fflush(nullptr);
  hold_until_exit(launch.grant.leases);
  execvpe(command.front().c_str(), os::c_strings(command).data(), os::c_strings(variables).data());
  if (errno != ENOENT) fail_errno("cannot run {}", command.front());
  fail(
      "cannot run {}: it, or the interpreter that its first line names, is missing. "
      "Has it Windows line ends?",
      command.front());
}

}  // namespace gpuq::launch
