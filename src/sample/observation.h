#pragma once

#include <vector>

#include "job/md_run.h"
#include "machine/shared_probe.h"
#include "os/activity.h"

namespace gpuq::sample {

// One look at a running job. It stands for the time since the look before.
struct Observation {
  Time time{};
  Milliseconds
      span{};  // Above zero. By the steady clock, which is not set and stops while the machine sleeps.
  bool suspended = false;
  os::FamilyReading family{};
  std::vector<CardReading> cards{};  // All of the machine's; none if the driver gave no answer.
  std::vector<md::Run> runs{};
};

}  // namespace gpuq::sample
