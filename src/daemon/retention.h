#pragma once

#include <optional>

#include "store/store.h"

namespace gpuq::daemon {

// Removes the records of jobs that ended long ago, a few in each turn. It sweeps at the first turn and then
// hourly, but never wakes an idle daemon to begin.
class Retention {
 public:
  static constexpr int records_per_step = 50;

  // A `keep` of 0 is for ever.
  void step(Store& store, Seconds keep, Time now);

  // Then the next turn should come at once.
  bool is_sweeping() const { return reached_.has_value(); }

 private:
  std::optional<HistoryPlace> reached_;
  Time horizon_{};  // Of the latest sweep.
};

}  // namespace gpuq::daemon
