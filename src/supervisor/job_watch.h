#pragma once

#include <optional>

#include "supervisor/inbox.h"
#include "supervisor/job_processes.h"
#include "supervisor/memory_fence.h"
#include "supervisor/orders.h"
#include "supervisor/sampler.h"
#include "supervisor/segment.h"

namespace gpuq {

// Passes on signals, and suspends and resumes the job, while it runs. Returns when its first process has
// ended, or else with the reason to end it. A job that has lost a process to the kernel has such a reason,
// even if it has ended.
std::optional<Outcome> watch_job(const Orders& orders, const MemoryFence* fence, Descendants& processes,
                                 Sampler& sampler, Segment& segment, Inbox& inbox);

void pass_on(const std::vector<JobSignal>& signals, const Attempt& attempt, Descendants& processes);

// How the job is to end, if it has been cancelled or requeued.
std::optional<Outcome> cancellation(const Instructions& told);

}  // namespace gpuq
