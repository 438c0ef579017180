#pragma once

// What a log says of one run of an MD program. Whatever it does not say is absent, never zero.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuq::md {

// The values are stored, so new ones go last.
enum class Ending {
  Incomplete,  // The log just ends: the run goes on, or was killed.
  Finished,    // Every step that was asked for is done.
  Stopped,     // Cleanly, but early.
  Failed,
};

std::string_view name_of(Ending ending);

// A line of a log, as evidence. It is a user's text.
struct Quote {
  std::string file{};
  std::int64_t line = 0;  // From 1.
  std::string text{};

  bool operator==(const Quote&) const = default;
};

// Something in a log that may deserve a finding. Whether it does depends on what the job was given.
struct Symptom {
  std::string tag{};    // One of md/tags.h.
  std::string cause{};  // A sentence.
  std::string fix{};    // Empty where it depends on the job's cards and cores.
  Quote quote{};

  bool operator==(const Symptom&) const = default;
};

struct RunLog {
  std::string engine{};   // "gromacs", "amber", "lammps", "namd" or "openmm".
  std::string version{};  // Without a packager's suffix.
  std::string file{};
  std::string command{};  // As the log repeats it.
  std::string folder{};   // In which, by the log, the program ran.

  std::optional<int> gpus_seen{};
  std::optional<int> gpus_used{};  // On one node.
  std::vector<int> devices{};      // The program's own numbers for those, ascending, if it gives them.
  std::optional<Quote> gpus_quote{};
  std::string gpu_model{};
  std::optional<bool> p2p{};  // Only of a run on several GPUs.
  std::optional<int> ranks{};
  std::optional<int> threads{};  // Of each rank.
  std::optional<std::int64_t> atoms{};
  bool minimisation = false;  // Then steps are no measure of progress.
  bool replica = false;       // One of several that were started together and share the cards.

  std::int64_t first_step = 0;    // Of the simulation, from which progress counts.
  std::int64_t resumed_step = 0;  // At which this run took it up.
  std::optional<std::int64_t> step{};
  std::optional<std::int64_t> last_step{};  // At which it is meant to end.
  std::optional<double> time_step{};        // In picoseconds.

  std::optional<double> ns_per_day{};        // The last figure printed for a whole run.
  bool later_stage = false;                  // Another stage began after that figure.
  std::optional<double> steps_per_second{};  // Of the latest stage, if the log has a clock.
  std::optional<double> wall_seconds{};

  Ending ending = Ending::Incomplete;
  std::optional<Quote> ending_quote{};  // Why it stopped or failed.
  std::vector<Symptom> symptoms{};      // The first of each tag.

  bool operator==(const RunLog&) const = default;
};

// Null if the log shows no such thing.
const Symptom* find_symptom(const RunLog& log, std::string_view tag);

}  // namespace gpuq::md
