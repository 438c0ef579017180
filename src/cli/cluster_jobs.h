#pragma once

// What differs about jobs on a cluster: they are mostly other people's, and a card is known by its place.

#include <string>
#include <vector>

#include "backend/backend.h"

namespace gpuq::cli {

// On a cluster, only this user's. Jobs that the query names may be anybody's.
std::vector<JobRecord> jobs_of_interest(Backend& backend, JobQuery query);

// Makes each run of a job on a cluster list all that it held, with its cards named as in Backend::machine. A
// card whose place is not known has an empty name. Other jobs stay as they are.
JobRecord with_cards_by_place(JobRecord job);

}  // namespace gpuq::cli
