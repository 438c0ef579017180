#pragma once

// The systemd unit that keeps a daemon going through logouts and reboots: the user's, or for a shared queue
// the system's.

#include <string>
#include <vector>

#include "config/instance.h"

namespace gpuq {

// Where the instance's unit is, if it is enabled.
Path service_file(const Instance& instance);

bool service_is_enabled(const Instance& instance);

// Writes and enables the unit, without starting it. Gives warnings.
std::vector<std::string> enable_service(const Instance& instance);

// The same for a shared queue, whose unit is the system's.
void enable_system_service(const Instance& instance);

// False if it was not enabled. The daemon is left running.
bool disable_service(const Instance& instance);

// False if the unit is not enabled, or systemd would not start it.
bool start_service(const Instance& instance);

}  // namespace gpuq
