#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "job/units.h"

namespace gpuq {

// One walk along the waiting line, in the order of rank. It costs only as much as is asked of it.
class Turns {
 public:
  virtual ~Turns() = default;

  // Nothing at the end. A job that a limit stops is never given.
  virtual std::optional<JobId> next() = 0;

  // Before any `next`: gives this job out of turn. False if it is not ready, or a limit stops it.
  virtual bool call_up(JobId job) = 0;

  // Whether the limits would still let `earlier` start, if the job just given did.
  virtual bool leaves_room_for(JobId /*earlier*/) const { return true; }

  // The job just given starts. That counts against its user's rank and limits for the rest of the walk.
  virtual void started() = 0;

  // No more from the lane of the job just given: its user's jobs in its queue, with GPUs or without as it is.
  virtual void leave_lane() = 0;

  virtual void drop_gpu_jobs() = 0;
  virtual void drop_cpu_jobs() = 0;
};

// Begins a walk.
using WalkLine = std::function<std::unique_ptr<Turns>()>;

}  // namespace gpuq
