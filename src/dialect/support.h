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

// Reasons that several options share.
namespace reason {
inline constexpr std::string_view accounting = "gpuq keeps no accounts";
inline constexpr std::string_view binding = "gpuq picks the cores, next to the job's GPUs";
inline constexpr std::string_view environment = "the job starts with the environment it was submitted from";
inline constexpr std::string_view limits = "the job keeps the `ulimit` settings it was submitted with";
inline constexpr std::string_view one_machine = "there is only this machine";
inline constexpr std::string_view planning = "gpuq plans by run limits alone";
inline constexpr std::string_view site = "it belongs to a cluster's own set-up";
}  // namespace reason

// Gives the notice, or fails, for an option that does not work.
inline void decline(Support support, std::string_view option, std::string_view reason, Remarks& remarks) {
  // What the local queue does instead is beside the point on a cluster.
  if (remarks.for_cluster && support == Support::Noticed &&
      (reason == reason::one_machine || reason == reason::site || reason.starts_with("gpuq ")))
    reason = "gpuq knows no counterpart in Slurm";
  if (support == Support::Refused) fail("{} is not supported: {}", option, reason);
  remarks.notice(fmt::format("{} has no effect: {}", option, reason));
}

}  // namespace gpuq
