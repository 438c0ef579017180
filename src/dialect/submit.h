#pragma once

// What the submit commands of every dialect do in the same way.

#include "backend/backend.h"
#include "dialect/draft.h"

namespace gpuq {

// The notices and warnings together, as --json gives them.
Words all_remarks(const Draft& draft);

// Submits the draft, fitted to this machine's cores: with as many more CPUs as it takes to leave threads
// idle, and with memory for all of the CPUs that whole cores come to.
Receipt send_draft(Backend& backend, const Draft& draft);

// Waits for the job, having first sent on what was printed: a caller may need the id meanwhile.
Outcome await_outcome(Backend& backend, JobId id);

}  // namespace gpuq
