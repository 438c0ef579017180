#include "job/record.h"

#include <algorithm>

#include "job/names.h"
#include "job/pattern.h"
#include "os/error.h"

namespace gpuq {
namespace {

constexpr Names<JobState, 9> state_names{"waiting",   "held",    "running",       "completed",  "failed",
                                         "cancelled", "timeout", "out-of-memory", "interrupted"};
constexpr Names<WaitReason::Kind, 12> wait_names{"held",        "turn",     "resources",  "links",
                                                 "unavailable", "paused",   "dependency", "hopeless",
                                                 "begin",       "throttle", "limit",      "drained"};

bool may_change(JobState from, JobState to) {
  using enum JobState;
  switch (from) {
    case Waiting: return to == Held || to == Running || to == Cancelled;
    case Held: return to == Waiting || to == Cancelled;
    case Running: return is_finished(to) || to == Waiting;
    default: return to == Waiting;
  }
}

}  // namespace

std::string_view name_of(JobState state) {
  return state_names.of(state);
}

std::optional<JobState> job_state_named(std::string_view name) {
  return state_names.find(name);
}

bool is_finished(JobState state) {
  return state != JobState::Waiting && state != JobState::Held && state != JobState::Running;
}

std::string_view name_of(WaitReason::Kind kind) {
  return wait_names.of(kind);
}

JobRef ref_of(const JobRecord& job) {
  return job.array ? JobRef(job.array->id, job.array->tasks) : job.id;
}

std::string label_of(const JobRecord& job) {
  return label_of(ref_of(job));
}

bool is_meant(const JobRecord& job, const JobRef& meant) {
  if (!job.array || job.array->id != meant.id) return job.id == meant.id && !meant.tasks;
  return !meant.tasks || !(job.array->tasks & *meant.tasks).empty();
}

bool is_suspended(const JobRecord& job) {
  return !job.suspensions.empty() && !job.suspensions.back().ended;
}

Milliseconds time_suspended(const JobRecord& job, Time now) {
  Milliseconds total{};
  for (const auto& [began, ended] : job.suspensions) total += std::max(ended.value_or(now), began) - began;
  return total;
}

Milliseconds time_run(const JobRecord& job, Time now) {
  if (!job.started) return {};
  const auto until = job.outcome ? job.outcome->ended : now;
  // The clock may have been set back meanwhile.
  return std::max(until - *job.started - time_suspended(job, until), Milliseconds(0));
}

void change_state(JobRecord& job, JobState next) {
  if (!may_change(job.state, next)) {
    fail("job {} cannot go from {} to {}", label_of(job), name_of(job.state), name_of(next));
  }
  job.state = next;
}

std::string output_path(const OutputFile& file, const JobRecord& job) {
  if (job.withheld) return "";
  auto path = expand(file.pattern, job);
  return path.starts_with('/') ? path : job.spec.folder + '/' + path;
}

int exit_status(const Outcome& outcome) {
  if (outcome.state == JobState::Completed) return 0;
  if (outcome.signal) return 128 + *outcome.signal;
  return outcome.exit_code.value_or(0) != 0 ? *outcome.exit_code : 1;
}

}  // namespace gpuq
