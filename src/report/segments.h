#pragma once

// The segments of a job with `--continue`, taken as one run. Whatever was not observed is absent, never zero.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "job/history.h"
#include "job/record.h"

namespace gpuq::report {

struct Segment {
  int number = 1;
  int count = 1;  // Above 1 where the record has folded several into one. Then `started` is not true.
  Time started{};
  std::optional<Outcome> outcome{};  // Absent while it runs.
  Milliseconds ran{};
  std::optional<Milliseconds> waited{};  // Since the one before.
  std::optional<double> gpu_hours{};
  std::optional<double> ns_per_day{};
  std::optional<double> progress{};      // Of the whole run, at its end.
  std::optional<double> simulated_ns{};  // Less what was lost.
  std::optional<double> lost_ns{};       // After its last checkpoint, so that the next did it again.
  std::optional<std::int64_t> from_step{};
  std::optional<std::int64_t> to_step{};
};

struct WholeRun {
  std::vector<Segment> segments{};
  int count = 0;
  std::string engine{};
  Milliseconds ran{};
  Milliseconds waited{};  // Between segments, and since the last if the job waits for another.
  std::optional<double> gpu_hours{};
  std::optional<double> energy{};
  std::optional<double> ns_per_day{};  // Each segment's, weighted by its time.
  std::optional<double> progress{};
  std::optional<double> simulated_ns{};
  std::optional<double> lost_ns{};
};

// Whether it has `--continue`, and has gone past its first segment.
bool has_segments(const JobRecord& job);

// The tokens of those that have started, in order.
std::vector<std::string> segment_tokens(const JobRecord& job);

// `histories` go with those tokens. Without them, steps and lost work are not known.
WholeRun whole_run(const JobRecord& job, Time now, std::span<const JobHistory> histories = {});

// For a listing: the job's summary, with the speed and progress of the whole run if it has segments.
std::optional<JobSummary> overall_summary(const JobRecord& job, Time now);

// Over all segments, if it has any. Nothing if it has never started.
std::optional<Milliseconds> overall_time(const JobRecord& job, Time now);

// Of a job between two segments, the record as it was in the last. Any other is unchanged.
JobRecord in_latest_segment(JobRecord job);

// "continued" for one that gpuq stopped before its time limit, "requeued", "running", or its state's name.
std::string_view ending_of(const Segment& segment);

}  // namespace gpuq::report
