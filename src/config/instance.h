#pragma once

#include <optional>
#include <string>

#include "job/units.h"
#include "os/environment.h"
#include "os/file.h"

namespace gpuq {

// One queue: where its files are, and which machine it was told to manage. All paths are absolute.
struct Instance {
  // From GPUQ_HOME and GPUQ_MACHINE, or else the user's own folders and the real machine.
  static Instance from_environment();

  // Those two variables, as far as they were set, in a form that holds in any working folder.
  os::Environment variables() const;

  Path database() const { return state / "gpuq.db"; }
  Path socket() const { return state / "socket"; }
  Path log() const { return state / "daemon.log"; }
  Path attempts() const { return state / "attempts"; }
  Path shared_probe() const { return state / "probe"; }
  Path attempt(JobId record, const std::string& token) const;
  Path history(JobId record, const std::string& token) const;

  Path settings_file{};
  Path state{};
  bool is_private = false;
  std::optional<std::string> machine{};  // As in Machine::source.
};

// $XDG_CONFIG_HOME, or ~/.config.
Path user_config_folder();

}  // namespace gpuq
