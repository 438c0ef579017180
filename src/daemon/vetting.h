#pragma once

// gpuq's commands send only what makes sense, but anybody can write to a shared queue's socket. Nothing that
// one user sends may stop the daemon, keep a card past its limit, or spoil another user's listing.

#include "backend/protocol.h"
#include "config/settings.h"

namespace gpuq::daemon {

// Why the call cannot be taken. Empty if it can.
std::string fault_in(const protocol::Call& call, const Settings& settings);

}  // namespace gpuq::daemon
