#pragma once

namespace gpuq {

// With its index, this stands in for the UUID of a card that the driver cannot read.
inline constexpr const char* unreadable_uuid = "UNREADABLE-";

}  // namespace gpuq
