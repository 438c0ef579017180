#pragma once

#include "config/instance.h"
#include "os/fd.h"

namespace gpuq {

// A connection to the instance's daemon, which is started if need be. Fails with whatever stopped it
// starting.
os::Fd connect_or_start_daemon(const Instance& instance);

// For one that has just been started: systemd returns long before it has woken the cards and is listening.
os::Fd await_daemon_start(const Instance& instance);

// For root. It makes the queue, if there is none yet.
void start_shared_daemon(const Instance& instance);

}  // namespace gpuq
