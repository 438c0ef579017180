#pragma once

// What is made of a job's end, by a supervisor or by the agent on a cluster's node.

#include "supervisor/job_processes.h"
#include "supervisor/job_start.h"

namespace gpuq {

// What a job leaves running when its script ends gets this long to flush a pipe, and as long after SIGTERM.
inline constexpr Seconds leftover_grace{3};

// Of a job that nobody stopped.
Outcome own_outcome(const StartedJob& started, int wait_status, bool left_processes);

// Once all have been reaped.
void add_status_and_usage(Outcome& outcome, const Descendants& processes);

// Of all that this process has ever had.
void add_usage_of_children(Outcome& outcome);

// To the output file of `finished`, unless its report goes by mail.
void add_closing_report(const Orders& orders, const JobRecord& finished);

}  // namespace gpuq
