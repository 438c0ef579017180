#pragma once

// What can be said on a supervisor's control socket, one to a line. Daemons talk to the supervisors of older
// releases, so these lines never change, and a supervisor passes over one that it does not know.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "job/record.h"

namespace gpuq {

// What a supervisor has been told and has yet to do.
struct Instructions {
  void read(std::string_view line);
  bool suspended() const { return !suspensions.empty() && !suspensions.back().ended; }

  bool cancel = false;
  std::string cancel_cause{};  // Empty if a person asked for it.
  bool requeue = false;
  bool start_daemon = false;
  std::optional<Seconds> time_limit{};  // 0 for none.
  std::vector<JobSignal> signals{};
  std::vector<Suspension> suspensions{};
};

// All that a supervisor needs to know of changes to its job. It is safe to say again.
std::string standing_instructions(const JobRecord& job);

std::string signal_instruction(JobSignal signal);

// From a sampler. The cause is one line of gpuq's own words.
std::string cancel_instruction_for(std::string_view cause);

// From a gpuq command in the job.
inline constexpr std::string_view start_daemon_instruction = "start-daemon\n";
inline constexpr std::string_view cancel_instruction = "cancel\n";

}  // namespace gpuq
