#pragma once

// GPU time, fading with a half-life.

#include <map>
#include <string>

#include "job/units.h"

namespace gpuq {

struct PastUse {
  // What is left of it at `now`.
  double hours_at(Time now, Seconds half_life) const;

  // Adds a run that has ended. Runs may come in any order.
  void add(double cards, Time started, Time ended, Seconds half_life);

  double gpu_hours = 0;
  Time as_of{};
};

// By user. One number each stands for all of history.
using UseLedger = std::map<std::string, PastUse>;

// What holding `cards` ever since `started` comes to at `now`.
double faded_hours(double cards, Time started, Time now, Seconds half_life);

}  // namespace gpuq
