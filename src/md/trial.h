#pragma once

// Trials: short benchmarks of a user's own input, which write to none of that user's files. An engine takes
// part through a file NAME_trial.cpp, so that callers need know no engine.

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "md/launch_plan.h"

namespace gpuq::md {

class Rehearsal;

// A user's run, with its inputs read and found safe to try.
struct Benchmark {
  Subject subject{};          // Without the user's launcher, and the flags that a variant or seat decides.
  Words implied{};            // What the command lacks in a job: -in, for a file on standard input.
  Path folder{};              // Where the user would run it.
  std::string fingerprint{};  // 16 hex digits, of the inputs' contents, wherever they lie.
  std::optional<std::int64_t> atoms{};
  std::vector<Path> inputs{};   // Every file that the run reads: absolute, or from `folder`.
  std::vector<Path> outputs{};  // Likewise those that it names for writing, as far as they are known.
  Words notes{};  // Sentences for the user: what is replaced, and how a trial differs from the real run.
  std::shared_ptr<const Rehearsal> rehearsal{};
};

// Takes what `launch::examine` gives in `folder`, which is absolute. Fails, with any file and line, for a
// program that cannot be tuned, or an input that cannot be tried safely. It writes nothing.
Benchmark study(Subject subject, const Path& folder);

// One way to run it on a seat. The real run is `VARIABLES gpuq launch ARGUMENTS`.
struct Variant {
  std::string label{};  // "update on GPU". Empty for what `gpuq launch` does unasked.
  Words command{};      // The user's, with other flags, or even another build: pmemd.cuda.MPI.
  os::Environment variables{};
  std::optional<int> ranks{};

  Words launch_arguments() const;  // Any --ranks, and the command.
};

struct Variants {
  std::vector<Variant> worth_trying{};  // The likeliest first.
  std::string why_none{};               // "gmx is built without GPU support"
  std::optional<int> useful_cores{};    // Set where more would idle, as under pmemd.cuda.
};

// Of the seat, the cards, their link, the CPUs and the cores count. It is quick, and starts no program.
Variants variants_for(const Benchmark& benchmark, const Seat& seat);

// Fills `folder`, which is empty and absolute, and gives the arguments for gpuq that run the trial, from any
// folder, once, as a job's command or a farm's line. That goes through `gpuq launch`, takes about `length`
// plus the program's start-up, has Landlock keep it from writing elsewhere if the kernel can, leaves only
// logs behind, and exits with 0 if it has a speed.
Words prepare_trial(const Benchmark& benchmark, const Variant& variant, const Path& folder,
                    std::chrono::milliseconds length);

// A trial that has no speed this long after its length gives up. A job's time limit should allow for it.
inline constexpr std::chrono::seconds trial_grace{120};

struct TrialResult {
  std::optional<double> speed{};   // Without start-up. Absent if it failed.
  std::string unit = "ns/day";     // "tau/day" for LAMMPS's reduced units, which have no nanoseconds.
  std::optional<int> gpus_used{};  // By the program's own log; 0 if it computed on CPUs alone.
  std::optional<std::int64_t> atoms{};
  std::string failure{};  // One line, if there is no speed. It may hold a user's text.
  bool under_mps = false;
};

// Once its job has ended, however that was. It never fails.
TrialResult read_trial(const Path& folder);

}  // namespace gpuq::md
