#pragma once

// A job told event by event, as `bjobs -l` and `bhist -l` do.

#include "dialect/lsf/query/job_view.h"

namespace gpuq::lsf::query {

// bjobs tells how a job stands, and bhist what has happened to it.
enum class Telling { Present, History };

std::string long_form(const Element& element, Telling telling, bool fold_lines);

// The lines that say why a job waits or is suspended: LSF's words, then gpuq's. Empty for any other job.
std::string reason_lines(const JobRecord& job);

}  // namespace gpuq::lsf::query
