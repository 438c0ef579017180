#pragma once

// Deciding how to start a program: what is to run, and where, give a plan. Nothing here does I/O.

#include <optional>
#include <string>

#include "md/build.h"

namespace gpuq::md {

// What is to run.
struct Subject {
  const Engine* engine = nullptr;  // Null for any other program.
  Words launcher{};                // The user's own mpirun or charmrun, with its options.
  Words command{};                 // From the program's name on.
  Build build{};
  std::optional<std::string> input{};  // As the engine's `read_input` gives it.
  bool cpu_only = false;               // The user wants no GPU used.
};

// Where it is to run. The counts are for all of its ranks together.
struct Seat {
  int gpus = 0;
  std::optional<bool> p2p{};  // Between every two of them.
  int cpus = 1;               // Hardware threads.
  int cores = 1;
  std::optional<int> tasks{};  // What the job asked its scheduler for. A plan may do better.
  std::optional<int> ranks{};  // What the user has decided.
  bool started = false;        // Those ranks have a launcher already, so each process is one of them.
  bool gpus_split = false;     // Each such rank has `gpus` cards of its own.
  os::Environment environment{};
  int nodes = 1;  // Each has an equal share of the cards.
};

struct LaunchPlan {
  Words command{};
  os::Environment variables{};  // To be added.
  int processes = 1;            // The ranks that an MPI launcher is to start.

  std::optional<int> gpus{};      // How many cards the run will use, if that is known.
  std::string why_fewer{};        // Why those are not all, and the cure.
  bool wants_gpu = false;         // It would have used a card, had there been one.
  bool exchanges = false;         // Its cards talk to each other at every step.
  bool reads_local_rank = false;  // Each rank picks its card by SLURM_LOCALID, unless its MPI has a variable.
  bool saves_when_ended = false;  // On SIGTERM it needs time to write a checkpoint.
  Words warnings{};
};

// The program's own command and its warnings, behind the user's launcher if there is one. Fails if the
// ranks that the user asks for cannot be had.
LaunchPlan plan_launch(const Subject& subject, Seat seat);

// For a plan of several processes.
void start_by(const MpiLauncher& launcher, const Seat& seat, LaunchPlan& plan);

// The count that an mpirun or mpiexec is given.
std::optional<int> ranks_of_launcher(const Words& launcher);

// The rest is for the engines.

LaunchPlan plan_any_program(const Subject& subject, const Seat& seat);

// For an MPI program that computes on the CPU.
int cpu_ranks(const Seat& seat);

int threads_for_each(int ranks, const Seat& seat);

// Of that many cards in all, as a program's flags count them.
int on_each_node(int count, const Seat& seat);

// Sets a variable, unless the user has.
void suggest(const std::string& name, const std::string& value, const Seat& seat, LaunchPlan& plan);

// The largest multiple of `unit` up to `count`, but at least `unit`.
int whole_multiple(int count, int unit);

}  // namespace gpuq::md
