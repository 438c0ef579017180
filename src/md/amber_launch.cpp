#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "md/amber.h"
#include "md/command.h"
#include "md/launch_plan.h"
#include "md/phrases.h"

namespace gpuq::md::amber {
namespace {

// Ranks take the visible cards in turn. `groups` is the number of replicas.
void plan_on_gpus(const Subject& subject, const Seat& seat, int groups, LaunchPlan& plan) {
  const bool mpi = subject.build.mpi == true;
  const int ranks = plan.processes = seat.ranks.value_or(mpi ? whole_multiple(seat.gpus, groups) : 1);
  const int each = ranks / groups;
  plan.wants_gpu = true;
  plan.gpus = std::min(ranks, seat.gpus);
  plan.exchanges = each > 1;
  if (!mpi)
    plan.why_fewer = "it drives one card. Ask for one, or give each a run of its own with `gpuq farm`.";
  if (seat.gpus == 0 || each < 2) return;

  if (seat.gpus_split) {
    plan.warnings.emplace_back(
        "each rank sees only its own GPU, so Amber cannot use peer-to-peer. "
        "Leave out --gpus-per-task and --gpu-bind.");
  } else if (ranks > seat.gpus) {
    plan.warnings.push_back(
        fmt::format("{} ranks share {}, which is slower than one rank for each: "
                    "Amber's ranks only drive cards. Leave the count to gpuq launch.",
                    ranks, count_of(seat.gpus, "GPU")));
  } else if (!std::has_single_bit(static_cast<unsigned>(each))) {
    plan.warnings.push_back(
        fmt::format("Amber uses peer-to-peer only among 2, 4 or 8 GPUs, and this run has {}.", each));
  }
}

void plan_on_cpus(const Subject& subject, const Seat& seat, int groups, LaunchPlan& plan) {
  const bool mpi = subject.build.mpi == true;
  // pmemd.MPI refuses to run a simulation on one rank.
  const int fewest = program_name(subject.command) == "pmemd.MPI" ? 2 * groups : groups;
  plan.processes = seat.ranks.value_or(mpi ? whole_multiple(std::max(cpu_ranks(seat), fewest), groups) : 1);
  plan.gpus = 0;
  plan.why_fewer = "it is a CPU program. Use pmemd.cuda, or ask for no GPU.";
  if (mentions(program_name(subject.command), {".OMP"}))
    suggest("OMP_NUM_THREADS", std::to_string(threads_for_each(plan.processes, seat)), seat, plan);
}

}  // namespace

bool recognises(const Words& command, const Path& /*folder*/) {
  return is_build_of(command, "pmemd") || is_build_of(command, "sander");
}

// Amber names each program after its build.
void read_build(std::string_view /*answer*/, Build& build) {
  const auto name = lower_case(build.program.filename().native());
  if (mentions(name, {".cuda"})) build.gpu_support = "CUDA";
  if (mentions(name, {".hip"})) build.gpu_support = "HIP";
  build.gpu = !build.gpu_support.empty();
  build.mpi = mentions(name, {".mpi"});
}

LaunchPlan plan(const Subject& subject, const Seat& seat) {
  LaunchPlan plan{.command = subject.command};
  const int groups = flag_count(subject.command, {"-ng"}).value_or(1);
  (subject.build.gpu == true ? plan_on_gpus : plan_on_cpus)(subject, seat, groups, plan);
  return plan;
}

}  // namespace gpuq::md::amber
