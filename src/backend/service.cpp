#include "backend/service.h"

#include <unistd.h>

#include "backend/service_text.h"
#include "config/settings.h"
#include "config/shared_folder.h"
#include "os/capture.h"
#include "os/error.h"
#include "os/program.h"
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

Words systemctl(const Instance& instance, const char* verb) {
  return {"systemctl", instance.is_shared ? "--system" : "--user", verb, service_file(instance).filename()};
}

Path written_unit(const Instance& instance) {
  if (instance.is_shared) return "/etc/systemd/system/gpuq.service";
  return user_config_folder() / "systemd/user" / user_service_name(instance);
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

Words enable_service(const Instance& instance) {
  if (const auto complaint = complaint_of({"systemctl", "--user", "show-environment"})) {
    fail(
        "there is no systemd user manager to keep the daemon running ({}). "
        "Log in directly, not through su or sudo. "
        "Without systemd, add `@reboot {} daemon start` with `crontab -e`.",
        *complaint, shell_quote(os::program_path().native()));
  }
  write_and_enable(instance, user_service_text(instance, os::program_path()));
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
  write_and_enable(instance, system_service_text(instance, program));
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
