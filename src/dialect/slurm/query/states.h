#pragma once

// Jobs' states and reasons, by Slurm's names.

#include <set>
#include <string>
#include <string_view>

#include "job/record.h"

namespace gpuq::slurm::query {

struct State {
  std::string_view name;
  std::string_view code;

  auto operator<=>(const State&) const = default;
};

inline constexpr State pending{"PENDING", "PD"};
inline constexpr State running{"RUNNING", "R"};
inline constexpr State suspended{"SUSPENDED", "S"};
inline constexpr State completing{"COMPLETING", "CG"};
inline constexpr State requeued{"REQUEUED", "RQ"};

State slurm_state(JobState state);

// Names or codes in any case, or "all". Slurm's states that no job has here are accepted too.
std::set<State> parse_states(const std::vector<std::string>& words);

// "Resources", "NonZeroExitCode" or "None".
std::string_view reason_of(const JobRecord& job);

}  // namespace gpuq::slurm::query
