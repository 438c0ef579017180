#pragma once

// What the machine and the settings make of a job's terms. Each refusal is thrown as a MisfitError.

#include "daemon/state.h"

namespace gpuq::daemon {

// Whose job joins a queue, and which one it leaves, if any.
struct Entrant {
  std::string user;
  std::optional<std::string> from{};
};

// The job in the first of its queues that can take it, with that queue's cards and default time limit.
// With an `entrant`, a queue can take it only within the limits.
JobSpec fit_to_queue(const JobSpec& spec, State& state, const std::optional<Entrant>& entrant);

// `tasks` are those of the job that depends, if it is an array; `self` is its id, if it has one yet.
void check_dependencies(const Dependencies& dependencies, const std::optional<Indices>& tasks,
                        std::optional<JobId> self, Queue& queue);

}  // namespace gpuq::daemon
