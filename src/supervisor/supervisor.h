#pragma once

namespace gpuq {

// The body of `gpuq supervise`: forks a supervisor for each job, which sees it from its start to its result,
// whatever becomes of the daemon, and then exits. It returns only in the nursery and its spare.
int supervise();

}  // namespace gpuq
