#include "daemon/transitions.h"

#include "os/process.h"
#include "os/random.h"

namespace gpuq::daemon {

void begin_attempt(JobRecord& job, const Start& start, Time now) {
  change_state(job, JobState::Running);
  job.started = now;
  job.allocation = start.allocation;
  job.notices = start.notices;
  job.token = os::random_token();
  job.boot_id = os::boot_id();
}

void end_attempt(JobRecord& job, const AttemptResult& result, Time now) {
  if (result.outcome) {
    change_state(job, result.outcome->state);
    job.outcome = result.outcome;
    job.scratch = result.kept_scratch;
    job.notices.insert(job.notices.end(), result.notices.begin(), result.notices.end());
    return;
  }
  change_state(job, JobState::Waiting);
  job.started.reset();
  job.allocation.reset();
  job.notices.clear();
  if (job.cancel_requested) apply(JobAction::Cancel, job, now);
}

bool allows(JobState state, JobAction action) {
  return !is_finished(state) && (state != JobState::Running || action == JobAction::Cancel);
}

void apply(JobAction action, JobRecord& job, Time now) {
  if (job.state == JobState::Running) {
    job.cancel_requested = true;  // It keeps its cards until its supervisor has seen its processes end.
  } else if (action == JobAction::Cancel) {
    change_state(job, JobState::Cancelled);
    job.outcome = {.state = JobState::Cancelled, .ended = now, .cause = "it was cancelled before it started"};
  } else if (const auto next = action == JobAction::Hold ? JobState::Held : JobState::Waiting;
             next != job.state) {
    change_state(job, next);
    job.links_wait_began.reset();
  }
}

}  // namespace gpuq::daemon
