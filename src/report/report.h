#pragma once

// What a job or a log achieved, and what to change. Whatever was not observed is absent, never zero.
// Any string may hold a user's text. In sentences, `backquotes` mark what is to be typed.

#include <optional>
#include <string>
#include <vector>

#include "job/history.h"
#include "job/idle_rules.h"
#include "job/record.h"
#include "machine/machine.h"
#include "report/segments.h"

namespace gpuq::report {

enum class Severity {
  Failure,  // The run is lost, or will be.
  Waste,    // It is slower than it should be, or holds what it does not use.
  Note,
};

struct Finding {
  std::string tag{};  // For scripts: "p2p_disabled".
  Severity severity = Severity::Waste;
  std::string title{};                  // One short sentence.
  std::vector<std::string> evidence{};  // Sentences with the figures behind it.
  std::vector<md::Quote> quotes{};
  std::string fix{};
};

struct Verdict {
  // Of the latest MD run; where several ran at once, of them together.
  std::string engine{};  // "gromacs"; empty if no MD program was seen.
  std::string version{};
  std::optional<md::Ending> ending{};
  std::optional<int> gpus_used{};
  std::optional<double> ns_per_day{};
  std::optional<double> progress{};  // From 0 to 1.
  std::optional<Milliseconds> time_left{};
  std::optional<Time> expected_finish{};  // Only while it runs.

  // Of the whole job or log.
  bool running = false;
  bool finished = false;  // Every step was done; with no MD run to tell, the job completed.
  std::optional<Time> deadline{};
  std::optional<Milliseconds> elapsed{};
  std::optional<double> simulated_ns{};
  std::optional<int> gpus{};  // That the job held, or that the log's run used.
  std::optional<double> gpu_hours{};
  std::optional<double> ns_per_gpu_hour{};  // At its speed, on those GPUs.
  std::optional<double> energy{};           // Of its cards, in joules.
};

struct Card {
  int gpu = 0;  // The machine's own number.
  std::string uuid{};
  std::string model{};
  std::optional<double> utilisation{};  // Per cent: the mean.
  std::optional<Bytes> peak_memory{};
  std::optional<double> peak_temperature{};
  std::optional<double> energy{};
};

struct RunReport {
  md::Run run{};
  std::vector<int> gpus{};  // The machine's numbers for `run.log.devices`; empty if they cannot be told.
};

struct Report {
  std::string subject{};  // "Job 7 (water)", or the log's path.
  Time made{};
  std::optional<JobRecord> job{};  // Absent for a log.
  JobHistory history{};            // Empty for a log, or a job that was never sampled.
  bool simulated = false;          // The job's cards are a described machine's.
  Verdict verdict{};
  std::optional<WholeRun> whole{};  // Of a job that has gone past its first segment.
  std::vector<Card> cards{};        // In the order of the allocation, as are those of each sample.
  std::vector<RunReport> runs{};
  std::vector<Finding> findings{};   // The most important first.
  std::vector<std::string> notes{};  // What could not be seen, and why.
};

// Fails if the job has not started.
Report report_on_job(const JobRecord& job, JobHistory history, const Machine& machine, const IdleRules& idle,
                     Time now);

// For a job that `has_segments`, with a history for each. The verdict is on them all, the rest on the latest.
Report report_on_segments(const JobRecord& job, std::vector<JobHistory> histories, const Machine& machine,
                          const IdleRules& idle, Time now);

// `logs` are the runs in one file, at least one. It is supposed that they were meant to use a GPU.
Report report_on_log(const std::string& path, const std::vector<md::RunLog>& logs, Time now);

}  // namespace gpuq::report
