#pragma once

#include <map>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "cli/top/load_trail.h"

namespace gpuq::cli {

// All that `gpuq top` shows.
struct Scene {
  Time now{};
  std::string host{};
  MachineUse use{};
  std::vector<JobRecord> jobs{};             // The unfinished ones.
  std::map<std::string, LoadTrail> loads{};  // By card's UUID.
};

// The first time, the trails start from what was sampled of the running jobs.
void refresh(Scene& scene, Backend& backend, Milliseconds interval);

}  // namespace gpuq::cli
