#include <fcntl.h>

#include <algorithm>

#include "md/command.h"
#include "md/openmm.h"

namespace gpuq::md::openmm {
namespace {

bool imports_openmm(const Path& script) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(script, unreadable)) return false;
  const os::Fd file(open(script.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!file) return false;
  const auto text = os::read_all(file.get(), 1 << 16);
  return std::ranges::any_of(split(text, '\n'), [](std::string_view line) {
    line = trim(line);
    return (line.starts_with("import ") || line.starts_with("from ")) &&
           line.find("openmm") != std::string_view::npos;
  });
}

}  // namespace

// OpenMM is a library, so it is known by the script that imports it.
bool recognises(const Words& command, const Path& folder) {
  const auto script = std::ranges::find_if(command, [](const auto& word) { return word.ends_with(".py"); });
  if (script == command.end()) return false;
  if (script != command.begin() && !program_name(command).starts_with("python")) return false;
  return imports_openmm(folder / *script);
}

}  // namespace gpuq::md::openmm
