#include "dialect/modules.h"

#include <algorithm>
#include <array>
#include <filesystem>

namespace gpuq {
namespace {

constexpr auto module_functions = std::to_array<std::string_view>({"module", "ml", "_module_raw"});

// Bash has written the name as BASH_FUNC_module%% and as BASH_FUNC_module().
bool holds_module_function(std::string_view variable) {
  constexpr std::string_view prefix = "BASH_FUNC_";
  if (!variable.starts_with(prefix)) return false;
  variable.remove_prefix(prefix.size());
  return std::ranges::count(module_functions, variable.substr(0, variable.find_first_of("%("))) > 0;
}

bool calls_module(std::string_view script) {
  for (const std::string_view call : {"module ", "ml "}) {
    for (auto at = script.find(call); at != std::string_view::npos; at = script.find(call, at + 1)) {
      if (at == 0 || std::string_view("\n\t ;&|(").find(script[at - 1]) != std::string_view::npos)
        return true;
    }
  }
  return false;
}

// How much of the script's start hands it to sh: nothing at all, if it has no #! line.
std::optional<std::size_t> length_of_sh_line(std::string_view script) {
  if (!script.starts_with("#!")) return 0;
  const auto start = std::min(script.find_first_not_of(" \t", 2), script.size());
  const auto program = script.substr(start, script.find_first_of(" \t\n", start) - start);
  if (program != "/bin/sh" && program != "/usr/bin/sh") return std::nullopt;
  return start + program.size();
}

}  // namespace

bool sets_up_modules(std::string_view variable) {
  constexpr auto names =
      std::to_array<std::string_view>({"BASH_ENV", "MODULEPATH", "MODULEPATH_ROOT", "MODULESHOME"});
  return std::ranges::count(names, variable) > 0 || variable.starts_with("LMOD_") ||
         variable.starts_with("MODULES_") || holds_module_function(variable);
}

void let_script_use_modules(Payload& payload, Remarks& remarks) {
  const auto is_function = [](const auto& variable) { return holds_module_function(variable.first); };
  if (std::ranges::none_of(payload.environment, is_function)) return;
  const auto length = length_of_sh_line(payload.script);
  if (!length || !calls_module(payload.script)) return;
  std::error_code missing;
  if (!std::filesystem::exists("/bin/bash", missing) ||
      std::filesystem::equivalent("/bin/sh", "/bin/bash", missing))
    return;
  payload.script.replace(0, *length, *length == 0 ? "#!/bin/bash\n" : "#!/bin/bash");
  remarks.notice("the script runs under bash, because /bin/sh here would not inherit the `module` command");
}

}  // namespace gpuq
