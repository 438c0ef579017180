#pragma once

#include <optional>
#include <string>

#include "job/units.h"
#include "os/environment.h"
#include "os/file.h"

namespace gpuq {

// One queue: where its files are, and which machine it was told to manage. All paths are absolute.
struct Instance {
  // The one in GPUQ_HOME; or else the lab's, if this machine has one; or else the user's own. It manages
  // GPUQ_MACHINE, or else the real machine.
  static Instance from_environment();

  // The same, but shared, whether or not it has been set up yet.
  static Instance shared_from_environment();

  // Of a shared queue, the part in which one user's jobs keep their files. Of any other, the whole.
  Instance part_of(uid_t user) const;

  // Those two variables, as far as they were set, in a form that holds in any working folder.
  os::Environment variables() const;

  Path database() const { return state / "gpuq.db"; }
  Path socket() const { return state / "socket"; }
  Path log() const { return state / "daemon.log"; }
  Path attempts() const { return state / "attempts"; }
  Path shared_probe() const { return state / "probe"; }
  Path shared_mark() const { return state / "shared"; }
  Path users() const { return state / "users"; }
  Path attempt(JobId record, const std::string& token) const;
  Path history(JobId record, const std::string& token) const;

  Path settings_file{};
  Path state{};
  bool is_private = false;
  std::optional<std::string> machine{};  // As in Machine::source.
  bool is_shared = false;                // Its daemon is root's, and serves every user.
};

// $XDG_CONFIG_HOME, or ~/.config.
Path user_config_folder();

}  // namespace gpuq
