#include "step/slurm_step.h"

#include <cstdlib>

#include "job/variables.h"
#include "step/site.h"

namespace gpuq::step {

void defer_to_slurm_step() {
  if (!os::variable(hosts_variable) || !os::variable("SLURM_STEP_ID") || os::variable("GPUQ_FARM_TASK"))
    return;
  unsetenv(attempt_variable);
  // Slurm unsets it in a step without cards, which would leave this process free to lease some.
  setenv("CUDA_VISIBLE_DEVICES", "", 0);
  for (const auto& [name, value] : resource_variables({})) {
    if (name.starts_with("GPUQ_")) unsetenv(name.c_str());
  }
}

}  // namespace gpuq::step
