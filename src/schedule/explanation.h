#pragma once

// Puts a policy's decisions into words.

#include <string>
#include <vector>

#include "schedule/job_names.h"
#include "schedule/link_wish.h"
#include "schedule/placer.h"

namespace gpuq {

// Speaks of one job, at the moment when a policy looked at it.
struct Explainer {
  const Placer& placer;
  const Situation& situation;
  const Demand& demand;
  const Pool& pool;
  const NameOfJob& name_of_job;

  // How the placement that it starts with falls short.
  std::vector<std::string> notices(const Placement& placement) const;

  WaitReason lacks_resources() const;
  WaitReason lacks_usable_cards() const;

  // It would fit the pool, but not what the core reserve leaves of it.
  WaitReason leaves_reserve(const Pool& left) const;

  // It has turned down `offered` for `awaited`.
  WaitReason awaits_links(const Cards& offered, const Cards& awaited, const LinkWish& wish) const;
};

WaitReason no_longer_fits(const Misfit& misfit);
WaitReason cannot_share(const Misfit& misfit);

// `first` has the reservation.
WaitReason waits_its_turn(JobId first, const NameOfJob& name_of_job, const WaitReason& its_reason,
                          bool was_overtaken);

// Adds that it would fit now, and could start if it were done within `room`.
WaitReason might_delay(WaitReason its_turn, Seconds room);

WaitReason shares_limit_with(JobId first, const NameOfJob& name_of_job);
WaitReason is_beyond_depth(int depth);
WaitReason is_starting();

}  // namespace gpuq
