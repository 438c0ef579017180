#pragma once

// Working for a job's owner, as root does in a shared queue. For a job that has no `owner`, each of these
// leaves this process as it is.

#include <optional>

#include "job/record.h"
#include "os/account.h"
#include "os/spawn.h"
#include "supervisor/attempt.h"
#include "supervisor/orders.h"

namespace gpuq {

// Without further groups, which only the name service knows. That is enough to reach the owner's own folders.
std::optional<os::Account> bare_account(const JobRecord& job);

// For a supervisor that is still root, and about to act as the account that this gives: makes the owner's
// part of the state folder, and drops root's environment.
std::optional<os::Account> prepare_for_owner(const Orders& orders, std::vector<std::string>& notices);

// The side of the attempt that holds `control`, `started` and `result`. Only root can write in a shared
// queue's.
Attempt trusted_attempt(const Orders& orders);

// The job's side of the attempt, where that is not the supervisor's own.
void make_job_side(const Orders& orders);
void remove_job_side(const Orders& orders);

// Whether what kept a job from starting may be its owner's own doing, such as a full quota. Then that job
// fails, and the queue does not pause for everybody.
bool owner_may_be_at_fault(const Orders& orders);

// For a process that a supervisor has forked. There is no way back.
void become_owner(const JobRecord& job);

// The same, with a log of the owner's in place
// of the daemon's.
void become_owners_helper(const Orders& orders);

// Starts a command with no more than the owner's rights. It keeps its input, and its complaints reach ours.
void spawn_as_owner(const JobRecord& job, os::Spawn command);

// The body of `gpuq as-user`, through which that goes. Gives the command's exit status.
int run_as_user(const Owner& owner, const std::vector<std::string>& command);

}  // namespace gpuq
