#pragma once

#include "job/reserve_rules.h"
#include "schedule/placer.h"

namespace gpuq {

// The cores and memory that jobs without GPUs leave for each free card, so that they never strand it.
class CoreReserve {
 public:
  CoreReserve(const Placer& placer, const ReserveRules& rules);

  // The pool as a job without GPUs sees it.
  Pool withheld_from(Pool pool) const;

  // Whether waiting for the other jobs without GPUs would not help this one: it needs more than they hold,
  // and would not fit beside the reserve even if they all ended. In its turn it may then use the reserve.
  bool yields_to(const Demand& demand, const Pool& pool) const;

 private:
  const Placer& placer_;
  int cores_a_card_;
  std::optional<Bytes> memory_a_card_;
};

}  // namespace gpuq
