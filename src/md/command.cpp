#include "md/command.h"

#include <algorithm>

#include "syntax/amounts.h"

namespace gpuq::md {

std::string_view program_name(const Words& command) {
  if (command.empty()) return {};
  const std::string_view path = command.front();
  return path.substr(path.rfind('/') + 1);
}

bool is_build_of(const Words& command, std::string_view stem) {
  const auto name = program_name(command);
  if (!name.starts_with(stem)) return false;
  return name == stem || std::string_view("._-").find(name[stem.size()]) != std::string_view::npos;
}

bool has_flag(const Words& command, Flags flags) {
  return !command.empty() &&
         std::find_first_of(command.begin() + 1, command.end(), flags.begin(), flags.end()) != command.end();
}

std::optional<std::string> flag_value(const Words& command, Flags flags) {
  for (auto at = std::ssize(command) - 2; at >= 1; --at) {
    if (is_among(command[at], flags)) return command[at + 1];
  }
  return std::nullopt;
}

std::optional<int> flag_count(const Words& command, Flags flags) {
  return to_count(flag_value(command, flags).value_or(""));
}

Words flag_values(const Words& command, Flags flags) {
  const auto flag = std::ranges::find_first_of(command, flags);
  if (flag == command.end()) return {};
  return {flag + 1,
          std::find_if(flag + 1, command.end(), [](const auto& word) { return word.starts_with('-'); })};
}

}  // namespace gpuq::md
