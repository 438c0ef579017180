#pragma once

// Job scripts. A benchmark has the same directives and the same farm as the script that is then advised.

#include <optional>
#include <string>
#include <vector>

#include "tune/tuning.h"

namespace gpuq::tune {

enum class Directives { Slurm, Lsf };

// `trials` has gpuq's arguments for each of the layout's runs.
std::string benchmark_script(const Layout& layout, const Venue& venue, const std::vector<Words>& trials);

// The real run, to be submitted from the tuning's folder. Several runs each get a folder, with copies of the
// inputs unless it is there already.
std::string advised_script(const Tuning& tuning, const Candidate& candidate, Directives directives);

// A sentence, if the replicas would write over each other's output.
std::optional<std::string> replica_clash(const Tuning& tuning, const Candidate& candidate);

// What the user must see to before such a script runs several replicas.
Words replica_cautions(const Tuning& tuning, const Candidate& candidate);

}  // namespace gpuq::tune
