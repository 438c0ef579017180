#pragma once

// What the machine and the settings make of a job's terms. Each refusal is thrown as a MisfitError.

#include "daemon/state.h"

namespace gpuq::daemon {

// The job in the first of its queues that can take it, with that queue's cards and default time limit.
JobSpec fit_to_queue(const JobSpec& spec, State& state);

// `tasks` are those of the job that depends, if it is an array; `self` is its id, if it has one yet.
void check_dependencies(const Dependencies& dependencies, const std::optional<Indices>& tasks,
                        std::optional<JobId> self, Queue& queue);

}  // namespace gpuq::daemon
