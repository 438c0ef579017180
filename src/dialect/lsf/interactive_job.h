#pragma once

// bsub -I, -Ip and -Is.

#include <functional>

#include "backend/backend.h"
#include "dialect/lsf/translate.h"

namespace gpuq::lsf {

// Makes the job run on this command's streams, has it submitted, and gives its exit status once it has ended.
// `command` is what was typed, if the job is not a script.
int run_interactively(Translation translation, const Words& command, Backend& backend,
                      const std::function<Receipt(const Draft&)>& submit);

// What bsub exits with, having waited for the job.
int status_of_waiting(const JobRecord& job);

}  // namespace gpuq::lsf
