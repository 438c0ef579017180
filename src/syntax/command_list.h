#pragma once

// The file that `gpuq farm` works through: independent shell commands, one to a line.

#include <string>
#include <string_view>
#include <vector>

namespace gpuq {

inline constexpr std::size_t max_command_list_size = 64 << 20;
inline constexpr std::size_t max_listed_commands = 100'000;
inline constexpr std::size_t max_listed_command_size = 100'000;  // Linux passes no argument above 128 KiB.

struct ListedCommand {
  std::size_t line = 0;  // Where it starts.
  std::string text{};

  bool operator==(const ListedCommand&) const = default;
};

// Passes over blank lines and comments, and joins a line that ends in a backslash to the next. Fails, naming
// `source` and the line, on what would not do as its writer meant.
std::vector<ListedCommand> read_command_list(std::string_view text, std::string_view source);

}  // namespace gpuq
