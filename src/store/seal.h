#pragma once

// SQLite notices a page that makes no sense, but not a changed byte within a value. So each packed value is
// stored behind a checksum, in the form of one more member, which a reader that knows none passes over.

#include <optional>
#include <string>
#include <string_view>

namespace gpuq {

std::string sealed(std::string_view packed);

// Nothing if it is damaged. A value that was stored without a seal need only be well formed.
std::optional<std::string_view> unsealed(std::string_view stored);

}  // namespace gpuq
