#pragma once

// Control groups of either version, by their folders.

#include <sys/types.h>

#include <optional>
#include <string_view>
#include <vector>

#include "os/file.h"

namespace gpuq::os {

// This process's group in the unified hierarchy, or in a version 1 controller's own. Nothing if that
// hierarchy is not mounted.
std::optional<Path> own_cgroup(std::string_view v1_controller = "");

// The same from the text of /proc/PID/cgroup and /proc/PID/mountinfo.
std::optional<Path> find_cgroup(std::string_view v1_controller, std::string_view memberships,
                                std::string_view mounts);

bool is_unified_cgroup(const Path& group);

// Readable by all, as programs look up their own limits. False, with errno set, if it cannot be made.
bool make_cgroup(const Path& group);

// Whether a file such as cgroup.controllers has this among its words.
bool cgroup_file_lists(const Path& file, std::string_view word);

// False if the group has no such file, or refuses the value. `set_cgroup_file` fails instead.
bool write_cgroup_file(const Path& file, std::string_view value);
void set_cgroup_file(const Path& file, std::string_view value);

// Forks, with the child born inside a unified group. Gives -1 before Linux 5.7, among other reasons.
pid_t fork_into_cgroup(const Path& group);

// For a process with a single thread.
void join_cgroup(const Path& group);

// The first leaves out the groups below it.
std::vector<pid_t> direct_cgroup_members(const Path& group);
std::vector<pid_t> cgroup_members(const Path& group);

// Kills its members all at once, so that none can fork meanwhile. That takes Linux 5.14's cgroup.kill or
// version 1's freezer, and any other group is left alone.
void kill_cgroup(const Path& group);

// Removes an empty group and the groups below it.
void remove_cgroup(const Path& group);

}  // namespace gpuq::os
