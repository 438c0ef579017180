#pragma once

// A job in words, for all the commands that show one.

#include <optional>
#include <string>

#include "job/record.h"
#include "syntax/table.h"

namespace gpuq::cli {

// So far, if it has not ended. Of a job that has run before, since then.
Milliseconds time_waited(const JobRecord& job, Time now = current_time());
std::optional<Milliseconds> time_run(const JobRecord& job);

Cell state_cell(const JobRecord& job);

// "exit code 3" or "SIGKILL"; empty if neither is known.
std::string exit_text(const Outcome& outcome);

// "Job 7 failed (exit code 3)."
std::string ending_sentence(const JobRecord& job);

// "GPU 2 idle for 15m"; empty unless the job is running, and flagged.
std::string idle_text(const JobRecord& job);

// "2,3 (P2P)"; empty for no cards.
std::string cards_text(const Allocation& allocation);

}  // namespace gpuq::cli
