#pragma once

// From the jobs and tasks that a user named to the records that a call acts on.

#include <functional>
#include <optional>
#include <vector>

#include "backend/backend.h"
#include "daemon/queue.h"

namespace gpuq::daemon {

struct Selected {
  JobId record{};
  std::optional<Indices> tasks{};  // If not all of the record's are meant.
};

struct Selection {
  std::vector<Selected> chosen{};
  std::vector<Unaffected> unaffected{};
};

using JobTest = std::function<bool(const JobRecord&)>;

// An array's finished tasks are looked at only if asked for, or if it has no others. A job that the caller
// is not permitted to touch is reported as denied, even if others of its array were chosen.
Selection select(const std::vector<JobRef>& jobs, bool finished_too, Queue& queue,
                 const JobTest& is_permitted, const JobTest& is_suitable);

// Edits just the tasks meant. A job or task that was named twice is edited once.
void change_each(const Selection& selection, Queue& queue,
                 const std::function<void(JobId chosen, JobRecord&)>& edit);

}  // namespace gpuq::daemon
