#pragma once

// Changes that each MD program spells in its own way. A log that names no engine gets general advice.

#include <optional>
#include <string>

#include "job/md_log.h"

namespace gpuq::report {

// So that it starts no more threads than it has CPUs.
std::string thread_fix(const md::RunLog& log, std::optional<int> cpus);

// The same, where a simulated machine has CPUs that its host lacks.
std::string simulated_cpus_fix(const std::string& fewer_threads);

// So that it has work for this many GPUs. It begins with "Or".
std::string spreading_fix(const md::RunLog& log, int gpus);

// How to take up a run where it stopped. Empty if that is not known.
std::string continuation(const md::RunLog& log);

// Whether `--continue` would carry this run by itself, as far as its log can tell.
bool can_be_carried(const md::RunLog& log);

}  // namespace gpuq::report
