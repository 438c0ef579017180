#include "daemon/selection.h"

#include <algorithm>
#include <set>

namespace gpuq::daemon {

Selection select(const std::vector<JobRef>& jobs, bool finished_too, Queue& queue,
                 const JobTest& is_permitted, const JobTest& is_suitable) {
  Selection selection;
  for (const auto& meant : jobs) {
    queue.shed();
    const auto before = selection.chosen.size();
    std::optional<JobState> state;
    bool denied = false;
    const auto consider = [&](const JobRecord& job) {
      state = job.state;
      denied |= !is_permitted(job);
      if (is_permitted(job) && is_suitable(job)) selection.chosen.push_back({job.id, meant.tasks});
    };
    if (!finished_too) {
      for (const auto* job : queue.unfinished_parts(meant)) consider(*job);
    }
    if (!state) std::ranges::for_each(queue.parts(meant), consider);
    if (selection.chosen.size() == before || denied) selection.unaffected.push_back({meant, state, denied});
  }
  return selection;
}

void change_each(const Selection& selection, Queue& queue,
                 const std::function<void(JobId, JobRecord&)>& edit) {
  std::set<JobId> edited;
  for (const auto& chosen : selection.chosen) {
    queue.shed();
    const auto& [id, tasks] = chosen;
    if (edited.contains(id) || (tasks && (queue.find(id)->array->tasks & *tasks).empty())) continue;
    const auto part = tasks ? queue.single_out(id, *tasks) : id;
    edited.insert(part);
    queue.change(part, [&](JobRecord& job) { edit(chosen.record, job); });
  }
}

}  // namespace gpuq::daemon
