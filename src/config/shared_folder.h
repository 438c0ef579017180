#pragma once

// The state folder of a shared queue. Users can pass through it to the socket and to their own parts, and can
// read or change nothing else.

#include "config/instance.h"

namespace gpuq {

inline constexpr const char* shared_state_folder = "/var/lib/gpuq";

// Makes it, if need be, and marks it, so that every command takes the queue for a shared one from now on.
// Fails unless this is root, and nobody else could change the folder or the settings.
void set_up_shared_folder(const Instance& instance);

// Fails if anybody but root could change what the path leads to. It need not exist.
void check_only_root_can_change(const Path& path);

// With that mode whatever the umask, and any missing parents open to all. One that exists is left as it is.
void make_public_folder(const Path& folder, mode_t mode);

// Whether every user can make folders in it.
bool is_open_to_all(const Path& folder);

}  // namespace gpuq
