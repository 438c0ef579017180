#include "cli/segment_output.h"

#include <fmt/core.h>

#include "cli/json_output.h"
#include "job/segments.h"
#include "syntax/text.h"

namespace gpuq::cli {

std::vector<JobHistory> segment_histories(Backend& backend, const JobRecord& job) {
  std::vector<JobHistory> histories;
  for (const auto& token : report::segment_tokens(job))
    histories.push_back(token.empty() ? JobHistory() : backend.history(job.id, token).value_or(JobHistory()));
  return histories;
}

std::string segment_text(const JobRecord& job) {
  if (!report::has_segments(job)) return "";
  const int before = times_requeued(job);
  return job.outcome ? count_of(before + (job.started ? 1 : 0), "segment")
                     : fmt::format("segment {}", before + 1);
}

Json segment_totals_json(const report::WholeRun& whole) {
  return {{"count", whole.count},
          {"run_seconds", seconds_or_null(whole.ran)},
          {"wait_seconds", seconds_or_null(whole.waited)},
          {"gpu_hours", whole.gpu_hours}};
}

Json segment_json(const report::Segment& segment) {
  return {{"number", segment.number},
          {"count", segment.count},
          {"started", segment.count == 1 ? timestamp_or_null(segment.started) : Json()},
          {"ended", segment.outcome ? timestamp_or_null(segment.outcome->ended) : Json()},
          {"ending", ending_of(segment)},
          {"cause", segment.outcome ? text_or_null(segment.outcome->cause) : Json()},
          {"wait_seconds", seconds_or_null(segment.waited)},
          {"run_seconds", seconds_or_null(segment.ran)},
          {"gpu_hours", segment.gpu_hours},
          {"from_step", segment.from_step},
          {"to_step", segment.to_step},
          {"progress", segment.progress},
          {"simulated_ns", segment.simulated_ns},
          {"lost_ns", segment.lost_ns},
          {"ns_per_day", segment.ns_per_day}};
}

}  // namespace gpuq::cli
