#pragma once

// Drains and ranks in words, the same in the daemon and in every command.

#include <string>

#include "job/fairness.h"

namespace gpuq {

// "drained by ann since 2026-03-01 14:05:09: new fan"
std::string drain_text(const Drain& drain);

// "-38.5 points: +1.5 for its age, -40.0 for its user's recent GPU time"
std::string rank_text(const Rank& rank);

}  // namespace gpuq
