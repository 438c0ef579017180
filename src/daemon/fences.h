#pragma once

#include <optional>

#include "config/instance.h"
#include "config/settings.h"
#include "daemon/fence_survey.h"
#include "daemon/queue.h"
#include "machine/machine.h"
#include "schedule/scheduler.h"

namespace gpuq::daemon {

// Which fences this daemon's jobs get. Their supervisors put them up.
class Fences {
 public:
  Fences(const Instance& instance, const Queue& queue, const Settings& settings)
      : instance_(instance), queue_(queue), settings_(settings) {}

  // Before the first start, and whenever the settings may have changed.
  void review();

  // Numbers the job's cards as they will appear behind the fence, or tells it why it gets none.
  FenceOrders around(Start& start, const Machine& machine) const;

  // Removes the cgroups of a supervisor that could not, such as one killed before its job began.
  void clear_after(const JobRecord& job) const;

  const FenceStatuses& statuses() const { return survey_.statuses; }

 private:
  const Instance& instance_;
  const Queue& queue_;
  const Settings& settings_;
  std::optional<FenceWishes> wishes_;
  FenceSurvey survey_;
};

}  // namespace gpuq::daemon
