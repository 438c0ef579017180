#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/units.h"

namespace gpuq {

struct CardSummary {
  std::optional<double> utilisation{};  // Per cent: the mean over the run, less any time suspended.
  std::optional<double> energy{};       // Joules.
  std::optional<Time> idle_since{};     // Only once it has been idle for long enough to warn of.
};

// What a listing needs from the history of one run of a job. Whatever was not observed is absent, never zero.
struct JobSummary {
  Time sampled{};

  // Of its latest MD run; where several run at once, of them together.
  std::string engine{};  // "gromacs"; empty if no MD program was seen.
  std::optional<double> ns_per_day{};
  std::optional<double> progress{};  // From 0 to 1.
  std::optional<Time> expected_finish{};

  std::optional<double> simulated_ns{};  // By all of its MD runs.
  std::vector<CardSummary> cards{};      // In the order of its allocation.
  std::optional<Milliseconds> cpu_time{};
  std::optional<double> busy_cores{};  // Lately.
  std::optional<Bytes> memory{};       // Lately.
  std::optional<Bytes> peak_memory{};  // Of all its processes together.
  int processes = 0;
  int threads = 0;
};

// Over all of its cards; absent unless each of them gave a reading.
std::optional<double> mean_utilisation(const JobSummary& summary);
std::optional<double> total_energy(const JobSummary& summary);

// Of the card that has been idle longest.
std::optional<Time> idle_since(const JobSummary& summary);

}  // namespace gpuq
