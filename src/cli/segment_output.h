#pragma once

// What commands need to show a continued job as one run.

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "report/segments.h"

namespace gpuq::cli {

// One for each of its segments that has started, empty where none is kept.
std::vector<JobHistory> segment_histories(Backend& backend, const JobRecord& job);

// "segment 3", or "3 segments" once the job has ended. Empty unless it has segments.
std::string segment_text(const JobRecord& job);

// The totals that need no history.
nlohmann::json segment_totals_json(const report::WholeRun& whole);

nlohmann::json segment_json(const report::Segment& segment);

}  // namespace gpuq::cli
