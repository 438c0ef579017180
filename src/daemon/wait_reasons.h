#pragma once

#include <functional>
#include <memory>

#include "daemon/drains.h"
#include "schedule/order/standing.h"
#include "schedule/scheduler.h"

namespace gpuq::daemon {

// Why each ready job waits, as of one plan. It owns all that it judges by, so a long listing can keep it
// while the queue moves on.
class WaitReasons {
 public:
  // `explain` is called once, before this returns.
  WaitReasons(Settings settings, const Machine& machine, Store& store, Jobs running,
              const std::function<Reasons(Standing&)>& explain);

  // Of a ready one, without the job's rank. It lasts as long as this does.
  const WaitReason& of(const JobRecord& job) const;

  // The others' reasons depend only on their likeness.
  bool has_examined(JobId job) const;

  // Of any job that waits, ready or not.
  Rank rank(const JobRecord& job) const;

 private:
  struct Moment;

  std::shared_ptr<Moment> moment_;
};

}  // namespace gpuq::daemon
