#pragma once

#include <optional>

#include "backend/protocol.h"
#include "daemon/state.h"

namespace gpuq::daemon {

// Answers, from what has been committed, a call that changes no record. Nothing if the answer has to wait.
std::optional<protocol::Reply> answer(const protocol::Call& call, State& state);

}  // namespace gpuq::daemon
