#include "daemon/transitions.h"

#include <algorithm>

#include "job/pattern.h"
#include "job/segments.h"
#include "os/process.h"
#include "os/random.h"

namespace gpuq::daemon {
namespace {

// A job that brings the machine down must not do so for ever.
constexpr std::size_t most_interruptions = 5;

void return_to_queue(JobRecord& job, JobState state) {
  if (job.started && job.outcome)
    add_earlier_run(job, {*job.started, *job.allocation, *job.outcome, job.token, job.summary});
  change_state(job, JobState::Waiting);
  if (state == JobState::Held) change_state(job, state);
  job.links_wait_began = job.started = std::nullopt;
  job.allocation.reset();
  job.outcome.reset();
  job.summary.reset();
  job.requeue_as.reset();
  job.cancel_requested = false;
  job.notices.clear();
  job.steps.clear();
  job.suspensions.clear();
}

void end_suspension(JobRecord& job, Time when) {
  if (is_suspended(job)) job.suspensions.back().ended = std::max(when, job.suspensions.back().began);
}

bool reruns_by_itself(const JobRecord& job) {
  const auto was_interrupted = [](const EarlierRun& run) {
    return run.outcome.state == JobState::Interrupted;
  };
  return job.state == JobState::Interrupted && job.spec.rerun == Rerun::IfInterrupted &&
         job.spec.tether.empty() && !job.spec.continuation &&
         std::cmp_less(std::ranges::count_if(job.earlier_runs, was_interrupted), most_interruptions);
}

}  // namespace

void begin_attempt(JobRecord& job, const Start& start, Time now) {
  change_state(job, JobState::Running);
  job.started = now;
  job.allocation = start.allocation;
  job.notices = start.notices;
  job.token = os::random_token();
  job.boot_id = os::boot_id();
  if (!job.spec.own_folder.empty()) job.spec.folder = expand(job.spec.own_folder, job);
}

void end_attempt(JobRecord& job, const AttemptResult& result, Time now) {
  const bool cancelled = job.cancel_requested;
  if (result.outcome) {
    change_state(job, result.outcome->state);
    job.outcome = result.outcome;
    end_suspension(job, job.outcome->ended);
    job.scratch = result.kept_scratch;
    job.steps = result.steps;
    job.summary = result.summary;
    job.notices.insert(job.notices.end(), result.notices.begin(), result.notices.end());
    // A job that is cancelled just as a segment ends is cancelled between two segments.
    if (!job.outcome->continues && (cancelled || !(job.requeue_as || reruns_by_itself(job)))) return;
  }
  return_to_queue(job, job.requeue_as.value_or(JobState::Waiting));
  if (cancelled) apply(JobAction::Cancel, job, now);
}

bool allows(const JobRecord& job, JobAction action) {
  const bool runs = job.state == JobState::Running;
  if (action == JobAction::Requeue || action == JobAction::RequeueHeld) {
    return (runs ? !job.cancel_requested : is_finished(job.state)) && job.spec.rerun != Rerun::Never &&
           job.spec.tether.empty();
  }
  if (action == JobAction::Suspend) return runs && !job.cancel_requested && !job.requeue_as;
  if (action == JobAction::Resume) return runs;
  return !is_finished(job.state) && (!runs || action == JobAction::Cancel);
}

void apply(JobAction action, JobRecord& job, Time now) {
  const auto next =
      action == JobAction::Hold || action == JobAction::RequeueHeld ? JobState::Held : JobState::Waiting;
  if (action == JobAction::Suspend) {
    if (!is_suspended(job)) job.suspensions.push_back({now});
  } else if (job.state == JobState::Running) {
    end_suspension(job, now);
    if (action == JobAction::Resume) return;
    // It keeps its cards until its supervisor has seen its processes end.
    job.cancel_requested = action == JobAction::Cancel;
    job.requeue_as = job.cancel_requested ? std::nullopt : std::optional(next);
  } else if (is_finished(job.state)) {
    return_to_queue(job, next);
  } else if (action == JobAction::Cancel) {
    change_state(job, JobState::Cancelled);
    job.outcome = {.state = JobState::Cancelled, .ended = now};
  } else if (next != job.state) {
    change_state(job, next);
    job.links_wait_began.reset();
  }
}

bool allows(const JobRecord& job, const Amendment& amendment) {
  const bool concerns_start =
      amendment.queue || amendment.not_before || amendment.dependencies || amendment.nice;
  return !is_finished(job.state) && (!concerns_start || job.state != JobState::Running);
}

void apply(const Amendment& amendment, JobSpec& spec) {
  if (amendment.name) spec.name = *amendment.name;
  if (amendment.nice) spec.nice = *amendment.nice;
  if (amendment.queue) spec.queue = *amendment.queue;
  if (amendment.not_before) spec.not_before = amendment.not_before;
  if (amendment.dependencies) spec.dependencies = *amendment.dependencies;
  if (const auto& limit = amendment.time_limit) spec.time_limit = *limit > Seconds(0) ? limit : std::nullopt;
  if (const auto& most = amendment.array_throttle) spec.array_throttle = *most > 0 ? most : std::nullopt;
  for (const auto& [key, value] : amendment.labels) spec.labels[key] = value;
}

}  // namespace gpuq::daemon
