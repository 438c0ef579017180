#include "daemon/gatekeeper.h"

#include "daemon/gate.h"
#include "daemon/transitions.h"

namespace gpuq::daemon {

bool Gatekeeper::review(Time now) {
  bool moved = false;
  // A review can split or cancel a job, which others may be watching.
  for (auto due = take_due(now); !due.empty(); due = take_due(now)) {
    for (const auto id : due) moved |= review(id, now);
  }
  return moved;
}

std::optional<Time> Gatekeeper::next_alarm() const {
  return alarms_.empty() ? std::nullopt : std::optional(alarms_.begin()->first);
}

std::set<JobId> Gatekeeper::take_due(Time now) {
  std::set<JobId> due;
  const auto wake = [&](auto watchers) {
    if (watchers) due.merge(watchers.mapped());
  };
  for (const auto& [id, array, name] : queue_.take_changes()) {
    due.insert(id);
    wake(watchers_of_job_.extract(id));
    wake(watchers_of_job_.extract(array));
    wake(watchers_of_name_.extract(name));
  }
  while (!alarms_.empty() && alarms_.begin()->first <= now)
    due.insert(alarms_.extract(alarms_.begin()).value().second);
  return due;
}

bool Gatekeeper::review(JobId id, Time now) {
  const auto* job = queue_.unfinished(id);
  if (job == nullptr || !has_gate(*job)) return false;
  if (const auto apart = tasks_to_judge_apart(*job, queue_); !apart.empty()) {
    queue_.single_out(id, apart);
    return true;
  }

  const auto gate = judge_gate(*job, queue_, now);
  for (const auto other : gate.watched_jobs) watchers_of_job_[other].insert(id);
  if (gate.watches_name) watchers_of_name_[job->spec.name].insert(id);
  if (gate.alarm) alarms_.emplace(*gate.alarm, id);
  if (!gate.closed_by || gate.closed_by->kind != WaitReason::Kind::Hopeless ||
      !job->spec.cancel_if_hopeless) {
    return queue_.set_gate(id, !gate.closed_by);
  }
  queue_.change(id, [&](JobRecord& record) {
    apply(JobAction::Cancel, record, now);
    record.outcome->cause = "its dependencies could no longer be met";
  });
  return true;
}

}  // namespace gpuq::daemon
