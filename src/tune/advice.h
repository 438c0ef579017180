#pragma once

// Applying a kept tuning at submission.

#include <string>

#include "backend/backend.h"
#include "tune/tuning.h"

namespace gpuq::tune {

struct Advice {
  std::string script{};
  std::string name{};  // For the job: the program's.
  Words notices{};
};

// From the latest tuning of this command that has an answer, made in this folder or of the same inputs. Fails
// if there is none, or the machine has changed. A change to the inputs or the program gets a notice.
Advice advice_for(Backend& backend, const Words& command, Goal goal);

}  // namespace gpuq::tune
