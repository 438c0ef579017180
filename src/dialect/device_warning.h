#pragma once

// A job that sets CUDA_VISIBLE_DEVICES itself leaves the cards it was given and lands on someone else's.

#include <optional>
#include <string>
#include <string_view>

namespace gpuq {

// The first line that sets or unsets the variable, other than to a value worked out from the variable itself.
std::optional<std::size_t> line_that_picks_devices(std::string_view script);

std::string device_warning(std::string_view place);

}  // namespace gpuq
