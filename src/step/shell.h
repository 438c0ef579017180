#pragma once

#include <sys/types.h>

#include "os/poller.h"
#include "syntax/text.h"

namespace gpuq::step {

// Whether the command is a shell that will read its commands from its input.
bool is_bare_shell(const Words& command);

// An interactive shell ignores SIGTERM, and would hold its job's cards until SIGKILL. It ends on SIGHUP, but
// hands that on to its programs, so it is sent only once those have saved their work and gone.
// Call this on each turn of a loop, for a child that has not been reaped.
void dismiss_shell(pid_t shell, os::Poller& poller);

}  // namespace gpuq::step
