#pragma once

#include "step/plan.h"

namespace gpuq::step {

// A step that has its number and its resources, and is ready to start.
struct Charge {
  Place place_of(int rank) const;

  // The plan's environment, with the task's resources and the dialect's variables.
  os::Environment environment_of(const Place& place, const TaskSetup& setup) const;

  Path mark_path() const { return site.attempt.steps_folder() / std::to_string(number); }

  const Site& site;
  const Plan& plan;
  const Voice& voice;
  const Claim& claim;
  int number = 0;
  Resources resources{};
};

// Lists what was added since `before` among gpuq's own variables, which a job submitted from here goes
// without.
void list_added_variables(const os::Environment& before, os::Environment& environment);

}  // namespace gpuq::step
