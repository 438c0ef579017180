#pragma once

// Whose a job is and where, as a command sees it. In a personal queue, every job is the user's own.

#include "job/record.h"

namespace gpuq {

bool is_own(const JobRecord& job);

bool is_on_cluster(const JobRecord& job);
const std::string& submit_host_of(const JobRecord& job);

// Its first node first. Empty until it starts.
std::vector<std::string> hosts_of(const JobRecord& job);

// Fails if the job is withheld from this user. `what` is one of its private parts: "output".
void require_sight_of(const JobRecord& job, std::string_view what);

}  // namespace gpuq
