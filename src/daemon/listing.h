#pragma once

#include <memory>

#include "daemon/access.h"
#include "daemon/client.h"
#include "daemon/state.h"

namespace gpuq::daemon {

// The jobs asked for, as far as the caller may see them. Each slice reads what has been committed by then, so
// in a listing of several a job that changes meanwhile may come twice.
std::unique_ptr<RecordSource> list_jobs(JobQuery query, Caller caller, State& state);

}  // namespace gpuq::daemon
