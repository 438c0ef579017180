#pragma once

// A tuning: the ways to run one simulation, and what was measured of each. Its members are a stored format.

#include <optional>
#include <string>
#include <vector>

#include "job/units.h"
#include "md/trial.h"

namespace gpuq::tune {

// One job's cards and cores, and the equal runs that share them.
struct Layout {
  int gpus = 0;
  int cores = 1;
  int threads_per_core = 1;
  int runs = 1;

  int cpus() const { return cores * threads_per_core; }
  bool fits_within(const Layout& other) const { return gpus <= other.gpus && cores <= other.cores; }
  bool operator==(const Layout&) const = default;
};

struct Candidate {
  Layout layout{};
  md::Variant variant{};
  int stage = 0;  // Lower ones are tried first.

  // It is tried only if `hope` times the speed of this earlier candidate would win something.
  std::optional<std::size_t> parent{};
  double hope = 1;

  std::vector<double> speeds{};  // One for each benchmark, of all its runs together.
  Milliseconds longest{};        // Of its benchmarks, without their time in the queue.
  std::string failure{};
  std::string evidence{};    // The folder that was kept to explain the failure.
  std::string discounted{};  // Why its speed says nothing about its cards: "used no GPU".
  bool postponed = false;    // The queue was too busy to start it.

  bool counts() const { return !speeds.empty() && failure.empty() && discounted.empty(); }
};

// Where the benchmarks go, and with them the real run.
struct Venue {
  std::string queue{};
  std::string gpu_type{};
  std::optional<Bytes> memory{};
  Words slurm_options{};
};

// The values are stored, so new ones go last.
enum class Ending { Unfinished, Settled, OutOfTime, Interrupted };

struct Tuning {
  int id = 0;
  Time began{};
  Milliseconds took{};
  Seconds budget{};
  Seconds length{};  // Of each benchmark.
  Ending ending = Ending::Unfinished;

  Words command{};  // As the user gave it.
  std::string folder{};
  Words inputs{};  // As the run names them.
  Words outputs{};
  std::string fingerprint{};
  std::string engine{};
  std::string program{};  // "GROMACS 2022.5"
  std::optional<std::int64_t> atoms{};
  std::string unit = "ns/day";

  Venue venue{};
  std::string machine{};  // "2 × Tesla K20m and 16 cores"
  bool on_cluster = false;

  std::vector<Candidate> candidates{};
  Words notes{};

  // Says each thing once.
  void note(std::string sentence);
};

enum class Goal {
  Fastest,   // One run, as fast as it will go.
  Sampling,  // As much as possible from all runs together.
};

std::string_view name_of(Goal goal);
Goal parse_goal(std::string_view text);

bool competes_for(Goal goal, const Candidate& candidate);

// "2 runs, each 1 GPU, 8 CPUs; update on GPU"
std::string label_of(const Candidate& candidate);

}  // namespace gpuq::tune
