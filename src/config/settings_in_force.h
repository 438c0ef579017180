#pragma once

// A mistake in the settings file must not stop a queue. So the daemon keeps a copy of the last text that was
// right, and that holds meanwhile: for itself, for its successor and for the commands.

#include <string>
#include <string_view>

#include "config/instance.h"
#include "config/settings.h"

namespace gpuq {

// Empty if there is no such file.
std::string settings_text(const Path& file);

// `file` names the text in messages.
Settings parse_settings(std::string_view text, const Path& file);

Path last_good_settings(const Instance& instance);

// Fails, with the mistake, only if the file has one and there is no copy.
Settings settings_in_force(const Instance& instance);

}  // namespace gpuq
