#pragma once

// Puts a policy's decisions into words.

#include <string>
#include <vector>

#include "schedule/placer.h"

namespace gpuq {

// Speaks of one job, at the moment when a policy looked at it.
struct Explainer {
  const Placer& placer;
  const Situation& situation;
  const Demand& demand;
  const Pool& pool;

  // How the placement that it starts with falls short.
  std::vector<std::string> notices(const Placement& placement) const;

  WaitReason lacks_resources() const;
  WaitReason lacks_usable_cards() const;

  // It has turned down `offered` for `awaited`. Without a deadline it waits for as long as it takes.
  WaitReason awaits_links(const Cards& offered, const Cards& awaited, std::optional<Time> deadline) const;
};

WaitReason no_longer_fits(const Misfit& misfit);

// `first` is the earliest job that the pass could not get past.
WaitReason waits_its_turn(JobId first, const WaitReason& its_reason);
WaitReason is_beyond_depth(int depth);
WaitReason is_starting();

}  // namespace gpuq
