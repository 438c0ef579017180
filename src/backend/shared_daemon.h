#pragma once

// Reaching a daemon that may be a lab's. No command starts that one unasked.

#include "config/instance.h"
#include "os/fd.h"

namespace gpuq {

// Empty if nobody listens. Fails if a shared queue's daemon is not root's.
os::Fd connect_to_daemon(const Instance& instance);

// Waits long enough for a restart, and then fails. In a job it waits for good, since the job has nobody to
// try again for it.
os::Fd await_shared_daemon(const Instance& instance);

}  // namespace gpuq
