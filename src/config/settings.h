#pragma once

#include <vector>

#include "job/units.h"
#include "os/file.h"

namespace gpuq {

// The keys of gpuq.toml, with their defaults. docs/configuration.md explains them.
struct Settings {
  bool bind = true;
  Seconds links_wait = std::chrono::hours(1);
  Seconds kill_wait{30};
  std::vector<Path> scratch{};
  Seconds scratch_keep = std::chrono::days(14);
  Path lease_folder{};
};

// The defaults if there is no such file.
Settings read_settings(const Path& file);

}  // namespace gpuq
