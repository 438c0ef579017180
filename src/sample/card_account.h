#pragma once

#include <optional>

#include "job/history.h"
#include "job/idle_rules.h"
#include "sample/mean.h"
#include "sample/observation.h"

namespace gpuq::sample {

// What one of a job's cards has done so far. The driver's load is the whole card's, so a job with a fraction
// of it is given none, and that fraction of its power.
class CardAccount {
 public:
  CardAccount(std::string uuid, IdleRules rules, int card_parts = 0)
      : uuid_(std::move(uuid)), rules_(rules), card_parts_(card_parts) {}

  // Before anything is added. The summary is of `span`, which includes the time suspended.
  void take_over(const CardSummary& earlier, Milliseconds span, Milliseconds suspended);

  CardSample add(const Observation& seen);

  // For a time in which the driver was not asked, such as the moments before the job's end.
  void add_unseen(Milliseconds span) { held_for_ += span; }

  CardSummary summary() const;

  // From the first of an unbroken row of low readings to the last. A reading that is missing breaks the row,
  // and so does a suspension.
  std::optional<Milliseconds> idle_for() const;

 private:
  void add_energy(const GpuStatus& status, Milliseconds span);

  struct Idleness {
    Time since{};
    Milliseconds length{};
  };
  struct Meter {
    double joules = 0;
    Milliseconds read_at{};  // On the scale of `held_for_`.
  };

  std::string uuid_;
  IdleRules rules_;
  int card_parts_;
  Milliseconds held_for_{};
  Mean utilisation_;
  Mean watts_;
  std::optional<Meter> meter_;
  std::optional<Idleness> idleness_;
};

}  // namespace gpuq::sample
