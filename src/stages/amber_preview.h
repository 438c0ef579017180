#pragma once

// What a continued job's Amber stages would be refused for, found before the job has waited for its turn.

#include <optional>
#include <string>

#include "job/spec.h"

namespace gpuq::stages {

struct ForeseenRefusal {
  std::size_t line = 0;
  std::string cause{};
};

// For a shell script or a command. A stage whose folder or input only the running script can know is left to
// be checked when it starts.
std::optional<ForeseenRefusal> foreseen_amber_refusal(const Submission& submission);

}  // namespace gpuq::stages
