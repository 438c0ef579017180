#include "backend/service.h"

#include <unistd.h>

#include "config/settings.h"
#include "config/shared_folder.h"
#include "os/capture.h"
#include "os/error.h"
#include "os/program.h"
#include "os/spawn.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

// Nothing if the command succeeded.
std::optional<std::string> complaint_of(const Words& command) {
  try {
    // systemd itself gives a unit 90 seconds to start.
    const auto [status, output] = os::capture(command, Seconds(120));
    return status == 0 ? std::nullopt : std::optional(std::string(trim(output)));
  } catch (const Error& error) {
    return error.what();
  }
}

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

Words systemctl(const Instance& instance, const char* verb) {
  return {"systemctl", instance.is_shared ? "--system" : "--user", verb, service_file(instance).filename()};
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

Path written_unit(const Instance& instance) {
  if (instance.is_shared) return "/etc/systemd/system/gpuq.service";
  auto name = "gpuq-" + escape_all_but(".-", os::host_name());
  if (instance.is_private) {
    for (const auto& part : instance.state.relative_path()) name += '-' + escape_all_but("._", part.native());
  } else if (instance.machine) {
    name += ".simulated";
  }
  return user_config_folder() / "systemd/user" / (name + ".service");
}

// The link that `systemctl enable gpuq` has made to an installed unit, if that is what runs this queue.
std::optional<Path> installed_unit_link(const Instance& instance) {
  if (instance.is_private || (instance.machine && !instance.is_shared)) return std::nullopt;
  const auto written = written_unit(instance);
  const auto link = written.parent_path() /
                    (instance.is_shared ? "multi-user.target.wants" : "default.target.wants") /
                    "gpuq.service";
  std::error_code unreadable;
  return !exists(written, unreadable) && exists(link, unreadable) ? std::optional(link) : std::nullopt;
}

void write_and_enable(const Instance& instance, std::string_view text) {
  if (installed_unit_link(instance)) return;
  const auto file = written_unit(instance);
  std::filesystem::create_directories(file.parent_path());
  os::write_file(file, text, 0644);
  if (const auto complaint = complaint_of(systemctl(instance, "enable"))) {
    std::filesystem::remove(file);
    fail("systemd would not enable {}: {}", file.native(), *complaint);
  }
}

}  // namespace

Path service_file(const Instance& instance) {
  return installed_unit_link(instance).value_or(written_unit(instance));
}

bool service_is_enabled(const Instance& instance) {
  // GPUQ_HOME is enough to run a queue, and then there is nowhere to look for a unit.
  std::error_code unreadable;
  const bool can_have_unit = instance.is_shared ? !instance.is_private : os::variable("HOME").has_value();
  return can_have_unit && std::filesystem::exists(service_file(instance), unreadable);
}

std::string service_text(const Instance& instance, const Path& program) {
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

std::string installed_user_service_text(const Path& program) {
  return "# `gpuq daemon enable` does more: it also keeps the daemon running while you are logged out.\n" +
         user_unit("", {}, program);
}

std::string installed_system_service_text(const Path& program) {
  return "# While this is enabled, every user's commands go to one queue. "
         "`gpuq daemon disable` undoes that.\n" +
         system_unit({.state = shared_state_folder, .is_shared = true}, program);
}

Words enable_service(const Instance& instance) {
  if (const auto complaint = complaint_of({"systemctl", "--user", "show-environment"})) {
    fail(
        "there is no systemd user manager to keep the daemon running ({}). "
        "Log in directly, not through su or sudo. "
        "Without systemd, add `@reboot {} daemon start` with `crontab -e`.",
        *complaint, shell_quote(os::program_path().native()));
  }
  write_and_enable(instance, service_text(instance, os::program_path()));
  const auto complaint = complaint_of({"loginctl", "--no-ask-password", "enable-linger", os::user_name()});
  if (!complaint) return {};
  return {
      fmt::format("the daemon and its jobs will end when you log out, until an administrator runs "
                  "`loginctl enable-linger {}` ({})",
                  os::user_name(), *complaint)};
}

void enable_system_service(const Instance& instance) {
  if (getuid() != 0) fail("only root can enable a shared queue; run this with sudo");
  if (instance.is_private)
    fail(
        "a shared queue in GPUQ_HOME is for trials, and has no unit; "
        "unset it, or use `gpuq daemon start --shared`");
  if (const auto complaint = complaint_of({"systemctl", "--system", "show-environment"}))
    fail(
        "there is no systemd to keep the daemon running ({}). Have `gpuq daemon start --shared` run at boot.",
        *complaint);
  const auto program = os::program_path();
  check_only_root_can_change(program);
  make_public_folder(instance.settings_file.parent_path(), 0755);
  read_settings(instance.settings_file);
  write_and_enable(instance,
                   "# Written by `gpuq daemon enable --shared`; `gpuq daemon disable` removes it.\n" +
                       system_unit(instance, program));
  set_up_shared_folder(instance);
}

bool disable_service(const Instance& instance) {
  if (!service_is_enabled(instance)) return false;
  const auto file = service_file(instance);
  if (const auto complaint = complaint_of(systemctl(instance, "disable"))) {
    fail("systemd would not disable {}: {}", file.native(), *complaint);
  }
  std::filesystem::remove(file);
  return true;
}

bool start_service(const Instance& instance) {
  return service_is_enabled(instance) && !complaint_of(systemctl(instance, "start"));
}

}  // namespace gpuq
