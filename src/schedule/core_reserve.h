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

  // Whether the job would still not fit beside the reserve once every job without GPUs had ended. Waiting
  // would not help it then, so in its turn it may use the reserve.
  bool yields_to(const Demand& demand, Pool pool) const;

 private:
  const Placer& placer_;
  int cores_a_card_;
  std::optional<Bytes> memory_a_card_;
};

}  // namespace gpuq
