#pragma once

// What gpuq's systemd units say, and what they are called.

#include <string>

#include "config/instance.h"

namespace gpuq {

// Differs for each host and each instance, since all of them may share one home folder.
std::string user_service_name(const Instance& instance);

// The units that `gpuq daemon enable` writes.
std::string user_service_text(const Instance& instance, const Path& program);
std::string system_service_text(const Instance& instance, const Path& program);

// The units that come with an installation. They name no host and no variable, and nothing enables them.
std::string installed_user_service_text(const Path& program);
std::string installed_system_service_text(const Path& program);

}  // namespace gpuq
