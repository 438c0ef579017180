#include "doctor/logout.h"

#include <unistd.h>

#include <algorithm>

#include "os/capture.h"
#include "os/error.h"
#include "os/file.h"
#include "syntax/text.h"

namespace gpuq::doctor {
namespace {

std::optional<std::string> ask_logind(const std::string& user) {
  constexpr std::chrono::seconds patience(30);
  try {
    // With no session named, it shows the manager.
    const auto manager = os::capture({"loginctl", "show-session"}, patience);
    if (manager.status != 0) return std::nullopt;
    // This fails for a user who is neither logged in nor lingering, which is an answer too.
    return manager.output +
           os::capture({"loginctl", "show-user", user, "--property=Linger"}, patience).output;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::vector<std::string_view> property(std::string_view properties, std::string_view name) {
  for (const auto line : split(properties, '\n')) {
    if (line.substr(0, line.find('=')) == name && line != name)
      return split(line.substr(name.size() + 1), ' ');
  }
  return {};
}

bool lists(const Login& login, std::string_view name, std::string_view word) {
  return std::ranges::count(property(*login.logind, name), word) > 0;
}

// As logind decides it.
bool ends_sessions_of_user(const Login& login) {
  const bool has_exclusions = !property(*login.logind, "KillExcludeUsers").empty();
  if (has_exclusions ? lists(login, "KillExcludeUsers", login.user) : login.user == "root") return false;
  if (!property(*login.logind, "KillOnlyUsers").empty()) return lists(login, "KillOnlyUsers", login.user);
  return lists(login, "KillUserProcesses", "yes");
}

Check check_logout(const Login& login) {
  const auto is_under = [&](std::string_view unit) { return login.cgroups.find(unit) != std::string::npos; };
  const bool in_user_manager = is_under("/user@") || (login.service_enabled && !login.daemon_running);
  if (!in_user_manager && !is_under("/session-"))
    return {"logout", Verdict::Fine, "Jobs run outside any login session, so logging out does not end them."};
  if (!login.logind) {
    return {"logout", Verdict::Advice, "Logging out may end your jobs: `loginctl` cannot say.",
            "Run `gpuq daemon enable`, or try it with a short job."};
  }
  if (in_user_manager) {
    if (lists(login, "Linger", "yes"))
      return {"logout", Verdict::Fine, "systemd keeps your jobs running while you are logged out."};
    return {"logout", Verdict::Problem,
            "Your jobs end at your last logout, together with your systemd user manager.",
            fmt::format("Run `loginctl enable-linger {}`, with sudo if need be.", shell_quote(login.user))};
  }
  if (!ends_sessions_of_user(login))
    return {"logout", Verdict::Fine, "This system leaves your processes running when you log out."};
  return {
      "logout", Verdict::Problem,
      "Your jobs end with the login that started the daemon: logind is set to kill what a session leaves.",
      "Run `gpuq daemon enable`. Jobs that are already running stay in their login."};
}

Check check_reboot(const Login& login) {
  if (!login.service_enabled) {
    return {"reboot", Verdict::Advice, "After a reboot, waiting jobs start only once you run a gpuq command.",
            "Run `gpuq daemon enable`."};
  }
  const bool waits_for_login = login.logind && !lists(login, "Linger", "yes");
  return {"reboot", Verdict::Fine,
          fmt::format("systemd starts the daemon {}.", waits_for_login ? "when you log in" : "at boot")};
}

}  // namespace

Login look_at_login(std::optional<pid_t> daemon, bool service_enabled) {
  const auto user = os::user_name();
  return {
      .user = user,
      .cgroups = os::try_read_file(fmt::format("/proc/{}/cgroup", daemon.value_or(getpid()))).value_or(""),
      .logind = ask_logind(user),
      .service_enabled = service_enabled,
      .daemon_running = daemon.has_value()};
}

Checks check_login(const Login& login) {
  return {check_logout(login), check_reboot(login)};
}

}  // namespace gpuq::doctor
