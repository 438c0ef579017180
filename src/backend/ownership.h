#pragma once

// Whose a job is, as a command sees it. Outside a shared queue, every job is the user's own.

#include "job/record.h"

namespace gpuq {

bool is_own(const JobRecord& job);

// Fails if the job is withheld from this user. `what` is one of its private parts: "output".
void require_sight_of(const JobRecord& job, std::string_view what);

}  // namespace gpuq
