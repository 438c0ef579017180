#pragma once

#include "daemon/client.h"
#include "daemon/state.h"

namespace gpuq::daemon {

// Answers, from what has been committed, a call that changes no record, unless the answer has to wait.
void answer(Client& client, State& state);

}  // namespace gpuq::daemon
