#pragma once

// The ways of running a simulation that are worth a thought on some hardware. Pure.

#include <functional>
#include <vector>

#include "tune/hardware.h"
#include "tune/tuning.h"

namespace gpuq::tune {

// What the program can do with one run's share of a job.
using VariantSource = std::function<md::Variants(const md::Seat&)>;

// Adds them to the tuning, each after its parent, with a note on whatever the program rules out.
void propose_candidates(const Hardware& hardware, const VariantSource& variants_for, Tuning& tuning);

}  // namespace gpuq::tune
