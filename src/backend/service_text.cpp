#include "backend/service_text.h"

#include <fmt/core.h>

#include "config/shared_folder.h"
#include "os/environment.h"
#include "os/spawn.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

std::string escape_all_but(std::string_view punctuation, std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    escaped += is_alnum_or(punctuation, letter)
                   ? std::string(1, letter)
                   : fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
  }
  return escaped;
}

// systemd expands %-specifiers after it has undone the quoting.
std::string unit_word(std::string_view text) {
  std::string doubled;
  for (const char letter : text) doubled.append(letter == '%' ? 2 : 1, letter);
  return '"' + escape_all_but("/._-=%", doubled) + '"';
}

std::string environment_lines(const os::Environment& variables) {
  std::string lines;
  for (const auto& word : os::assignments(variables))
    lines += fmt::format("Environment={}\n", unit_word(word));
  return lines;
}

std::string care_of_jobs(const Path& program) {
  return fmt::format(
      "Restart=on-failure\n"
      "RestartSec=2\n"
      "# Jobs outlive the daemon, and one job's lack of memory is no reason to stop it.\n"
      "KillMode=process\n"
      "OOMPolicy=continue\n"
      "Delegate=yes\n"
      "# Without this, systemd cannot start the daemon again among fenced jobs.\n"
      "ExecStopPost=-{} daemon release\n"
      "TasksMax=infinity\n",
      unit_word(program.native()));
}

// No sandboxing: every job would inherit it.
std::string system_unit(const Instance& instance, const Path& program) {
  return fmt::format(
      "[Unit]\n"
      "Description=gpuq batch queue for all users\n"
      "# Waiting jobs start at once, and need their owners' accounts, folders and cards.\n"
      "After=remote-fs.target autofs.service nss-user-lookup.target nvidia-persistenced.service\n"
      "RequiresMountsFor={2}\n\n"
      "[Service]\n"
      "ExecStart={0} daemon run --shared --log\n"
      "ExecReload={0} daemon reload\n"
      "{1}{3}\n"
      "[Install]\n"
      "WantedBy=multi-user.target\n",
      unit_word(program.native()), environment_lines(instance.variables()), instance.state.native(),
      care_of_jobs(program));
}

std::string user_unit(std::string_view conditions, const os::Environment& variables, const Path& program) {
  return fmt::format(
      "[Unit]\n"
      "Description=gpuq batch queue\n"
      "{}\n"
      "[Service]\n"
      "ExecStart={} daemon run --log\n"
      "{}{}\n"
      "[Install]\n"
      "WantedBy=default.target\n",
      conditions, unit_word(program.native()), environment_lines(variables), care_of_jobs(program));
}

}  // namespace

std::string user_service_name(const Instance& instance) {
  auto name = "gpuq-" + escape_all_but(".-", os::host_name());
  if (instance.is_private) {
    for (const auto& part : instance.state.relative_path()) name += '-' + escape_all_but("._", part.native());
  } else if (instance.machine) {
    name += ".simulated";
  }
  return name + ".service";
}

std::string user_service_text(const Instance& instance, const Path& program) {
  auto variables = instance.variables();
  for (const char* name : {"XDG_CONFIG_HOME", "XDG_STATE_HOME"}) {
    if (const auto value = os::variable(name)) variables[name] = *value;
  }
  const auto this_host_only =
      fmt::format("# The home folder may be mounted on other hosts too.\nConditionHost={}\n",
                  trim(os::read_file("/proc/sys/kernel/hostname")));
  return "# Written by `gpuq daemon enable`; `gpuq daemon disable` removes it.\n" +
         user_unit(this_host_only, variables, program);
}

std::string system_service_text(const Instance& instance, const Path& program) {
  return "# Written by `gpuq daemon enable --shared`; `gpuq daemon disable` removes it.\n" +
         system_unit(instance, program);
}

std::string installed_user_service_text(const Path& program) {
  return "# `gpuq daemon enable` does more: it also keeps the daemon running while you are logged out.\n" +
         user_unit("", {}, program);
}

std::string installed_system_service_text(const Path& program) {
  return "# While this is enabled, every user's commands go to one queue. "
         "`gpuq daemon disable` undoes that.\n" +
         system_unit({.state = shared_state_folder, .is_shared = true}, program);
}

}  // namespace gpuq
