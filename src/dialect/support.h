#pragma once

#include <string>
#include <string_view>

#include "dialect/draft.h"

namespace gpuq {

// What becomes of one of another scheduler's options. None is ever dropped in silence.
enum class Support {
  Works,
  Noticed,  // Accepted, with a notice that it has no effect.
  Refused,  // Going on without it would change the result.
};

// Gives the notice, or fails, for an option that does not work.
inline void decline(Support support, std::string_view option, std::string_view reason, Remarks& remarks) {
  if (support == Support::Refused) fail("{} is not supported: {}", option, reason);
  remarks.notice(fmt::format("{} has no effect: {}", option, reason));
}

// Reasons that several options share.
namespace reason {
inline constexpr std::string_view accounting = "gpuq keeps no accounts";
inline constexpr std::string_view arrays = "gpuq has no job arrays; submit each task as a job";
inline constexpr std::string_view begin =
    "gpuq cannot start a job at a set time; hold it and release it then";
inline constexpr std::string_view binding = "gpuq picks the cores, next to the job's GPUs";
inline constexpr std::string_view dependencies =
    "gpuq has no job dependencies; submit this job after `gpuq wait JOB` succeeds";
inline constexpr std::string_view environment = "the job starts with the environment it was submitted from";
inline constexpr std::string_view exclusive = "the job gets the GPUs and CPUs that it asks for, and no more";
inline constexpr std::string_view input = "a job's standard input is empty; redirect it inside the script";
inline constexpr std::string_view limits = "the job keeps the `ulimit` settings it was submitted with";
inline constexpr std::string_view mail = "gpuq sends no mail";
inline constexpr std::string_view one_machine = "there is only this machine";
inline constexpr std::string_view order = "jobs start in the order of their submission";
inline constexpr std::string_view requeue = "gpuq never runs a job again by itself";
inline constexpr std::string_view signals = "gpuq sends no signal ahead of the time limit";
inline constexpr std::string_view site = "it belongs to a cluster's own set-up";
}  // namespace reason

}  // namespace gpuq
