#pragma once

// The segments of a continued job in words.

#include "report/segments.h"
#include "report/wording.h"

namespace gpuq::report {

// "3", or "2-40" for an entry that stands for several.
std::string number_of(const Segment& segment);

// How many segments there are, and what cutting the run has cost.
std::vector<Fact> segment_facts(const WholeRun& whole);

Table segment_table(const WholeRun& whole);

}  // namespace gpuq::report
