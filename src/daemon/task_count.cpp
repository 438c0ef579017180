#include "daemon/task_count.h"

#include <algorithm>

namespace gpuq::daemon {
namespace {

int tasks_in(const JobRecord& part, const JobRef& meant) {
  if (!part.array) return 1;
  return (meant.tasks ? part.array->tasks & *meant.tasks : part.array->tasks).size();
}

int size_within(const Indices& tasks, const JobRef& meant) {
  return (meant.tasks ? tasks & *meant.tasks : tasks).size();
}

int failures(const Condition& condition, Queue& queue) {
  const auto& meant = condition.job;
  if (!condition.exit_status) {
    if (!queue.store().is_array(meant.id)) return queue.store().has_failed(meant.id) ? 1 : 0;
    return size_within(queue.store().failed_tasks(meant.id), meant);
  }
  int count = 0;
  for (const auto& part : queue.parts(meant)) {
    const int status = part.outcome ? exit_status(*part.outcome) : 0;
    if (status != 0 && condition.exit_status->holds_for(status)) count += tasks_in(part, meant);
  }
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
      queue.store().is_array(meant.id) ? size_within(queue.store().all_tasks(meant.id), meant) : 1;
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
