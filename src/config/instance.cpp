#include "config/instance.h"

#include "config/personal_state.h"
#include "config/shared_folder.h"
#include "os/error.h"

namespace gpuq {
namespace {

Path user_folder(const char* xdg_variable, const Path& in_home) {
  if (const Path folder = os::variable(xdg_variable).value_or(""); folder.is_absolute()) return folder;
  const auto home = os::variable("HOME");
  if (!home)
    fail("HOME is not set, so gpuq cannot find its files. Set HOME, or GPUQ_HOME to a folder of yours.");
  return *home / in_home;
}

Path resolved(const Path& path) {
  const auto whole = std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  return whole.has_filename() ? whole : whole.parent_path();
}

}  // namespace

Path Instance::attempt(JobId record, const std::string& token) const {
  return attempts() / fmt::format("{}-{}", record, token);
}

Path Instance::history(JobId record, const std::string& token) const {
  return state / "histories" / fmt::format("{}-{}", record, token);
}

Path user_config_folder() {
  return user_folder("XDG_CONFIG_HOME", ".config");
}

// By host, because a home folder may be mounted on many. Trying a described machine must not start the real
// queue's jobs on cards that do not exist.
Path personal_state_folder(const Instance& instance) {
  const auto name = os::host_name() + (instance.machine ? ".simulated" : "");
  return user_folder("XDG_STATE_HOME", ".local/state") / "gpuq" / name;
}

Instance Instance::part_of(uid_t user) const {
  auto part = *this;
  if (is_shared) part.state = users() / std::to_string(user);
  return part;
}

Instance Instance::shared_from_environment() {
  Instance instance{.settings_file = "/etc/gpuq/gpuq.toml", .state = shared_state_folder, .is_shared = true};
  instance.machine = os::variable("GPUQ_MACHINE");
  if (instance.machine && *instance.machine != "demo") instance.machine = resolved(*instance.machine);
  if (const auto home = os::variable("GPUQ_HOME")) {
    instance.state = resolved(*home);
    instance.settings_file = instance.state / "gpuq.toml";
    instance.is_private = true;
  }
  return instance;
}

Instance Instance::from_environment() {
  auto instance = shared_from_environment();
  // The mark outlasts its daemon, so a lab's queue that is down is never taken for one that is not there.
  std::error_code unreachable;
  instance.is_shared = std::filesystem::exists(instance.shared_mark(), unreachable);
  if (!instance.is_shared && !instance.is_private) {
    instance.state = personal_state_folder(instance);
    instance.settings_file = user_config_folder() / "gpuq/gpuq.toml";
  }
  return instance;
}

os::Environment Instance::variables() const {
  os::Environment variables;
  if (is_private) variables["GPUQ_HOME"] = state;
  if (machine) variables["GPUQ_MACHINE"] = *machine;
  return variables;
}

}  // namespace gpuq
