#include "dialect/device_warning.h"

#include <fmt/core.h>

#include <algorithm>

#include "syntax/text.h"

namespace gpuq {
namespace {

constexpr std::string_view devices_variable = "CUDA_VISIBLE_DEVICES";

enum class Use { None, Read, SetToConstant, SetToExpression };

std::string_view before_comment(std::string_view line) {
  line = trim(line);
  if (line.starts_with('#')) return {};
  return line.substr(0, std::min(line.find(" #"), line.find("\t#")));
}

bool is_only_text(std::string_view command) {
  command = trim(command);
  return command.starts_with("echo ") || command.starts_with("print") || command.starts_with("grep ");
}

Use assignment_of(std::string_view value) {
  value.remove_prefix(std::min(value.find_first_not_of(" \t\"'"), value.size()));
  value = value.substr(0, value.find_first_of(" \t\"'"));
  const bool constant = value.find_first_not_of("0123456789,-") == std::string_view::npos;
  return constant || value.starts_with("GPU-") ? Use::SetToConstant : Use::SetToExpression;
}

// What one mention of the variable does, judged by the text on either side of it.
Use use_between(std::string_view before, std::string_view after) {
  if (!before.empty() && is_alnum_or("_", before.back())) return Use::None;
  if (!after.empty() && is_alnum_or("_", after.front())) return Use::None;
  if (before.ends_with('$') || before.ends_with("${")) return Use::Read;
  if (before.ends_with("unset ") || before.ends_with("env -u ")) return Use::SetToConstant;
  if (before.ends_with("setenv ")) return assignment_of(after);
  // Python: os.environ["NAME"] = ...
  if (after.starts_with("\"]") || after.starts_with("']")) after = trim(after.substr(2));
  if (after.starts_with('=') && !after.starts_with("==")) return assignment_of(after.substr(1));
  return before.ends_with("export ") ? Use::None : Use::Read;
}

std::vector<Use> uses_in(std::string_view line) {
  std::vector<Use> uses;
  while (!line.empty()) {
    const auto command = line.substr(0, line.find_first_of(";&|"));
    line.remove_prefix(std::min(command.size() + 1, line.size()));
    if (is_only_text(command)) continue;
    for (auto at = command.find(devices_variable); at != std::string_view::npos;
         at = command.find(devices_variable, at + 1)) {
      uses.push_back(use_between(command.substr(0, at), command.substr(at + devices_variable.size())));
    }
  }
  return uses;
}

}  // namespace

std::optional<std::size_t> line_that_picks_devices(std::string_view script) {
  if (script.find(devices_variable) == std::string_view::npos) return std::nullopt;
  bool was_read = false;
  std::size_t number = 0;
  for (const auto line : split(script, '\n')) {
    ++number;
    const auto uses = uses_in(before_comment(line));
    const auto has = [&](Use use) { return std::ranges::count(uses, use) > 0; };
    was_read |= has(Use::Read);
    if (has(Use::SetToConstant) || (has(Use::SetToExpression) && !was_read)) return number;
  }
  return std::nullopt;
}

std::string device_warning(std::string_view place) {
  return fmt::format(
      "{} sets {} itself, so the job may run on cards that belong to other jobs. Remove that setting: "
      "gpuq sets the variable to the job's own cards, which programs then number from 0.",
      place, devices_variable);
}

}  // namespace gpuq
