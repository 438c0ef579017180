#include "daemon/gatekeeper.h"

#include <algorithm>

#include "daemon/gate.h"
#include "daemon/transitions.h"

namespace gpuq::daemon {
namespace {

bool holds_until_start(const std::vector<Condition>& alternatives) {
  return alternatives.size() == 1 && alternatives[0].kind == Condition::Kind::NoNamesake;
}

}  // namespace

bool Gatekeeper::review(Time now) {
  bool moved = false;
  // A review can split or cancel a job, which others may be watching.
  for (auto due = take_due(now); !due.empty(); due = take_due(now)) {
    for (const auto id : due) {
      moved |= review(id, now);
      queue_.shed();
    }
    for (const auto array : std::exchange(changed_arrays_, {})) moved |= offer_place(array, now);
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
    if (throttled_.contains(array)) changed_arrays_.insert(array);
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

  const auto gate =
      judge_gate(*job, queue_, now, job->spec.cancel_if_hopeless ? Inquiry::Full : Inquiry::Brief);
  if (gate.dependencies_are_met && !std::ranges::all_of(job->spec.dependencies, holds_until_start)) {
    // For good: what becomes of the other jobs later must not stop an array halfway.
    queue_.change(id, [](JobRecord& record) {
      std::erase_if(record.spec.dependencies, std::not_fn(holds_until_start));
    });
    return true;
  }
  if (gate.closed_by && gate.closed_by->kind == WaitReason::Kind::Throttle)
    throttled_[job->array->id].insert(id);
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

// When that one starts, the array has changed again and the next gets its offer.
bool Gatekeeper::offer_place(JobId array, Time now) {
  bool moved = false;
  for (auto& line = throttled_[array]; !line.empty();) {
    const auto first = line.extract(line.begin()).value();
    moved |= review(first, now);
    if (line.contains(first) || queue_.is_ready(first)) return moved;
  }
  throttled_.erase(array);
  return moved;
}

}  // namespace gpuq::daemon
