#pragma once

// The few questions that a job puts to Slurm's controller, all of them near its end.

#include <optional>
#include <string_view>

#include "job/units.h"

namespace gpuq::node {

struct Standing {
  bool running = false;
  bool timed_out = false;
  int restarts = 0;
  std::optional<Seconds> time_left{};  // Absent without a limit.
};

// Nothing if Slurm does not answer within a few seconds.
std::optional<Standing> ask_standing(JobId job);

// From Slurm's SIGTERM to its SIGKILL.
Seconds ask_kill_wait();

// The same two, from what `squeue` and `scontrol show config` answer.
std::optional<Standing> standing_in(std::string_view answer, JobId job);
Seconds kill_wait_in(std::string_view settings);

}  // namespace gpuq::node
