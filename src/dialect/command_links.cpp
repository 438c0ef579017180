#include "dialect/command_links.h"

#include <algorithm>

#include "job/pattern.h"
#include "os/program.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

// Debian's /etc/profile sets PATH afresh.
bool reads_login_profile(std::string_view script) {
  const auto is_login_flag = [](std::string_view word) {
    return word == "--login" ||
           (word.starts_with('-') && !word.starts_with("--") && word.find('l') != std::string_view::npos);
  };
  const auto first_line = script.substr(0, script.find('\n'));
  return (first_line.starts_with("#!") && std::ranges::any_of(split(first_line, ' '), is_login_flag)) ||
         script.find("/etc/profile") != std::string_view::npos;
}

}  // namespace

Path links_folder() {
  return os::program_path().parent_path().parent_path() / "libexec/gpuq";
}

bool links_are_installed() {
  std::error_code missing;
  return equivalent(links_folder() / "sbatch", os::program_path(), missing);
}

void let_job_find_commands(Payload& payload) {
  if (!links_are_installed()) return;
  const std::string folder = links_folder();
  auto& path = payload.environment.emplace("PATH", "/usr/bin:/bin").first->second;
  if (std::ranges::count(split(path, ':'), folder) == 0) path.insert(0, folder + ':');
  if (!reads_login_profile(payload.script)) return;
  // Bash takes functions from its environment, and looks for them before it looks on PATH.
  for (const auto& link : std::filesystem::directory_iterator(folder)) {
    payload.variables[fmt::format("BASH_FUNC_{}%%", link.path().filename().native())] =
        literal_pattern(fmt::format("() {{ {} \"$@\"; }}", shell_quote(link.path().native())));
  }
}

}  // namespace gpuq
