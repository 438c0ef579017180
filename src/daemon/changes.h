#pragma once

#include <optional>

#include "backend/protocol.h"
#include "daemon/state.h"

namespace gpuq::daemon {

bool changes_queue(const protocol::Call& call);

// Carries out a call that changes the queue, and gives the reply to send once that has been committed.
// Nothing for a call that only asks.
std::optional<protocol::Reply> carry_out(const protocol::Call& call, State& state);

// To such a call, once the queue has paused: a refusal, unless it repeats a submission that was saved before.
protocol::Reply reply_after_roll_back(const protocol::Call& call, State& state);

}  // namespace gpuq::daemon
