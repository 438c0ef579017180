#pragma once

// What was seen of one run of a job. Its size is bounded however long the job runs. Whatever was not observed
// is absent, never zero.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "job/md_run.h"
#include "job/summary.h"
#include "job/units.h"

namespace gpuq {

struct CardSample {
  std::optional<double> utilisation{};  // Per cent.
  std::optional<Bytes> memory{};
  std::optional<double> temperature{};  // Degrees Celsius.
  std::optional<double> power{};        // Watts.
};

// The time from the end of the sample before, or the job's start, to `ended`. Memory is the most that was
// seen in it, and the rest are means.
struct Sample {
  Time ended{};
  std::optional<double> busy_cores{};     // CPU time over wall time.
  std::optional<double> waiting_cores{};  // Likewise, the time that its threads waited for a core.
  std::optional<Bytes> memory{};
  double suspended = 0;                // The share of the time, from 0 to 1.
  std::vector<CardSample> cards{};     // In the order of the allocation.
  std::optional<double> ns_per_day{};  // As in the summary, at its end.
  std::optional<double> progress{};
};

// Times run from the thread's start to when it was last seen.
struct ThreadActivity {
  int id = 0;
  std::string name{};
  Milliseconds cpu_time{};
  std::optional<Milliseconds> wait_time{};  // Ready to run, but with no core.
  std::vector<int> cpus{};                  // Its affinity when last seen.
};

struct ProcessActivity {
  int pid = 0;
  int parent = 0;
  std::string name{};  // The file name in its argv[0]: "pmemd.cuda.MPI".
  Time started{};
  Time last_seen{};
  Milliseconds cpu_time{};  // Without its children's.
  Bytes peak_memory = 0;
  int thread_count = 0;                   // The most at once.
  std::vector<ThreadActivity> threads{};  // The busiest, if there were too many to keep.
  std::vector<int> gpus{};                // Where the driver has listed it, by the machine's numbers.
};

// A card outside the job's allocation on which the driver listed one of its processes.
struct StrayCard {
  int gpu = 0;
  std::string uuid{};
  std::string program{};
  Time first_seen{};
  Time last_seen{};
};

struct JobHistory {
  Time started{};
  bool complete = false;  // The job had ended when this was written.
  JobSummary summary{};
  std::vector<Sample> samples{};            // A few hundred at most.
  std::optional<Milliseconds> wait_time{};  // For a core, over all of its threads.
  Milliseconds suspended_time{};
  std::vector<ProcessActivity> processes{};  // By start. The busiest, if there were too many to keep.
  std::vector<StrayCard> stray_cards{};
  std::vector<md::Run> runs{};  // By start. The latest, if there were too many to keep.
};

// The stored format. Decoding fails on damage, and on what a newer gpuq wrote.
std::string encode_history(const JobHistory& history);
JobHistory decode_history(std::string_view text);

}  // namespace gpuq
