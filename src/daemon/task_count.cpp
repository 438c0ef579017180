#include "daemon/task_count.h"

#include <algorithm>

namespace gpuq::daemon {
namespace {

Indices among_meant(const Indices& tasks, const JobRef& meant) {
  return meant.tasks ? tasks & *meant.tasks : tasks;
}

int tasks_in(const JobRecord& part, const JobRef& meant) {
  return part.array ? among_meant(part.array->tasks, meant).size() : 1;
}

int failures_with_status(Comparison wanted, const JobRef& meant, Queue& queue) {
  int count = 0;
  for (const auto& part : queue.parts(meant)) {
    const int status = part.outcome ? exit_status(*part.outcome) : 0;
    if (status != 0 && wanted.holds_for(status)) count += tasks_in(part, meant);
  }
  return count;
}

int failures(const Condition& condition, Queue& queue) {
  const auto& meant = condition.job;
  if (!queue.store().is_array(meant.id)) {
    if (condition.exit_status) return failures_with_status(*condition.exit_status, meant, queue);
    return queue.store().has_failed(meant.id) ? 1 : 0;
  }
  const auto failed = among_meant(queue.store().failed_tasks(meant.id), meant);
  if (!condition.exit_status) return failed.size();
  // This is asked at the end of every task, so the records of those that succeeded are left unread.
  int count = 0;
  for (const auto& run : failed.runs)
    count += failures_with_status(*condition.exit_status, JobRef(meant.id, Indices{{run}}), queue);
  return count;
}

}  // namespace

TaskCount count_tasks(const Condition& condition, Queue& queue) {
  const auto& meant = condition.job;
  std::map<JobState, int> in_state;
  int unfinished = 0;
  for (const auto* part : queue.unfinished_parts(meant)) {
    in_state[part->state] += tasks_in(*part, meant);
    unfinished += tasks_in(*part, meant);
  }
  const int all =
      queue.store().is_array(meant.id) ? among_meant(queue.store().all_tasks(meant.id), meant).size() : 1;
  const auto rising = [&](int now) { return TaskCount{now, now, std::min(all, now + unfinished)}; };
  using enum Condition::Kind;
  switch (condition.kind) {
    case Waiting: return {in_state[JobState::Waiting], 0, unfinished};
    case Held: return {in_state[JobState::Held], 0, unfinished};
    case Running: return {in_state[JobState::Running], 0, unfinished};
    case Started: return rising(all - unfinished + in_state[JobState::Running]);
    case Ended: return rising(all - unfinished);
    case Succeeded: return rising(all - unfinished - failures(condition, queue));
    case Failed: return rising(failures(condition, queue));
    case NoNamesake: break;
  }
  return {};
}

}  // namespace gpuq::daemon
