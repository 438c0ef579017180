#pragma once

// What each event in a job's life does to its record.

#include "backend/backend.h"
#include "schedule/scheduler.h"
#include "supervisor/attempt.h"

namespace gpuq::daemon {

void begin_attempt(JobRecord& job, const Start& start, Time now);

// A job that never began, or is to run again, goes back to its place in the queue.
void end_attempt(JobRecord& job, const AttemptResult& result, Time now);

// Asking for the state that a job is already in is allowed, so that a call can be repeated.
bool allows(const JobRecord& job, JobAction action);
void apply(JobAction action, JobRecord& job, Time now);

bool allows(const JobRecord& job, const Amendment& amendment);
void apply(const Amendment& amendment, JobSpec& spec);

}  // namespace gpuq::daemon
