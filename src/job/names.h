#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace gpuq {

// The names of an enumeration's values, in the order of their declaration.
template <typename Enum, std::size_t Count>
struct Names {
  std::array<std::string_view, Count> names;

  std::string_view of(Enum value) const { return names.at(static_cast<std::size_t>(value)); }

  std::optional<Enum> find(std::string_view name) const {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) return std::nullopt;
    return static_cast<Enum>(found - names.begin());
  }
};

}  // namespace gpuq
