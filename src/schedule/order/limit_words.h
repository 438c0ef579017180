#pragma once

// What a user is told of a limit, at submission or while a job waits.

#include <map>
#include <optional>

#include "schedule/job_names.h"
#include "schedule/order/standing.h"

namespace gpuq {

// With no queues configured any name will do, and each makes a lane that every pass must look at.
inline constexpr int max_queues_in_use = 100;

// Why the limits could never let the job start, if they could not.
std::optional<Misfit> beyond_limits(const JobRecord& job, const Settings& settings, const Machine& machine);

// Why the job cannot join those that wait, if it cannot. `from` is the queue that it is in already, if any.
std::optional<Misfit> no_room_to_wait(const JobRecord& job, const std::optional<std::string>& from,
                                      const WaitingLine& line, const Settings& settings);

WaitReason waits_for_limit(const Overdraft& overdraft, const std::map<JobId, JobRecord>& running,
                           const NameOfJob& name_of_job);

}  // namespace gpuq
