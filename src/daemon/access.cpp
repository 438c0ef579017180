#include "daemon/access.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace gpuq::daemon {
namespace {

// Those that tell what a job asked for, and to whom it is charged.
constexpr auto public_labels = std::to_array<std::string_view>({"account",
                                                                "batch",
                                                                "constraint",
                                                                "cores_per_socket",
                                                                "cpus_per_task",
                                                                "gpu_request",
                                                                "gres",
                                                                "gres_per",
                                                                "interactive",
                                                                "job_group",
                                                                "memory_each_mb",
                                                                "memory_per",
                                                                "project",
                                                                "qos",
                                                                "requirements",
                                                                "slots",
                                                                "sockets_per_node",
                                                                "tasks",
                                                                "tasks_per_node",
                                                                "threads_per_core",
                                                                "wckey"});

bool is_owner(const Caller& caller, const JobRecord& job) {
  return job.owner && job.owner->uid == caller.uid;
}

// Others' reservations rest on its limit.
bool runs_against_the_clock(const JobRecord& job) {
  return job.state == JobState::Running && job.spec.time_limit;
}

// By naming what stays, so that a new member is private until somebody decides otherwise.
JobSpec public_part(JobSpec spec) {
  std::erase_if(spec.labels,
                [](const auto& label) { return std::ranges::count(public_labels, label.first) == 0; });
  return {.name = std::move(spec.name),
          .dialect = std::move(spec.dialect),
          .queue = std::move(spec.queue),
          .request = std::move(spec.request),
          .time_limit = spec.time_limit,
          .time_grace = spec.time_grace,
          .memory_limit = spec.memory_limit,
          .not_before = spec.not_before,
          .dependencies = std::move(spec.dependencies),
          .cancel_if_hopeless = spec.cancel_if_hopeless,
          .array_throttle = spec.array_throttle,
          .rerun = spec.rerun,
          .nice = spec.nice,
          .labels = std::move(spec.labels)};
}

}  // namespace

void require_administrator(const Caller& caller, std::string_view deed) {
  if (!caller.is_administrator) throw PermissionError(fmt::format("only an administrator can {}", deed));
}

bool may_see_all_of(const Caller& caller, const JobRecord& job) {
  return caller.is_administrator || is_owner(caller, job);
}

bool may(const Caller& caller, JobAction action, const JobRecord& job) {
  if (caller.is_administrator) return true;
  if (!is_owner(caller, job)) return false;
  if (action == JobAction::Cancel) return true;
  return !job.held_by_administrator && (action != JobAction::Suspend || !runs_against_the_clock(job));
}

bool may(const Caller& caller, const Amendment& amendment, const JobRecord& job) {
  const auto& limit = amendment.time_limit;
  const bool outlasts_limit = limit && (*limit <= Seconds(0) || limit > job.spec.time_limit);
  return caller.is_administrator ||
         (is_owner(caller, job) && !(outlasts_limit && runs_against_the_clock(job)));
}

void note_hold(const Caller& caller, JobAction action, JobRecord& job) {
  const bool halts =
      action == JobAction::Hold || action == JobAction::RequeueHeld || action == JobAction::Suspend;
  if (action != JobAction::Cancel) job.held_by_administrator = halts && job.owner && !is_owner(caller, job);
}

void withhold(JobRecord& job) {
  job.withheld = true;
  job.spec = public_part(std::move(job.spec));
  job.scratch.clear();
  job.steps.clear();
  job.notices.clear();
  // A cause may name a file.
  if (job.outcome) job.outcome->cause.clear();
  for (auto& run : job.earlier_runs) run.outcome.cause.clear();
}

}  // namespace gpuq::daemon
