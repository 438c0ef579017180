#pragma once

// Control groups, by their folders. Most users may not make any, so failure is an answer here, not an error.

#include <sys/types.h>

#include <optional>
#include <string_view>
#include <vector>

#include "os/file.h"

namespace gpuq::os {

// This process's group in the unified hierarchy, or in a version 1 controller's own.
std::optional<Path> own_cgroup(std::string_view v1_controller = "");

// False if the group has no such file, or refuses the value.
bool write_cgroup_file(const Path& file, std::string_view value);

// Forks, with the child born inside a unified group.
pid_t fork_into_cgroup(const Path& group);

// Those in the groups below it too.
std::vector<pid_t> cgroup_members(const Path& group);

// Removes an empty group and the groups below it.
void remove_cgroup(const Path& group);

}  // namespace gpuq::os
