#pragma once

#include <map>
#include <optional>
#include <string>

namespace gpuq::os {

using Environment = std::map<std::string, std::string>;

Environment current_environment();

// Nothing if the variable is unset or empty.
std::optional<std::string> variable(const char* name);

// Without the domain.
std::string host_name();

// The login name, or the user id where that has no name.
std::string user_name();

}  // namespace gpuq::os
