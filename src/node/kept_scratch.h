#pragma once

// A scratch folder that a job left files in is on its node, where no daemon could remove it later. So the
// user's next job there does, once `scratch_keep` has passed.

#include "node/arrival.h"

namespace gpuq::node {

// `job` has finished, and lists the folders that it keeps. Never fails.
void list_kept_scratch(const Arrival& arrival, const JobRecord& job);

// Starts the removal, and does not wait for it. Never fails.
void discard_old_scratch(const Arrival& arrival);

}  // namespace gpuq::node
