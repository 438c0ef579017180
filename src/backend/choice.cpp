#include "backend/choice.h"

#include "config/cluster_settings.h"
#include "config/instance.h"
#include "config/slurm_programs.h"
#include "os/error.h"

namespace gpuq {

bool uses_slurm() {
  if (const auto name = os::variable("GPUQ_BACKEND")) {
    const auto named = backend_named(*name);
    if (!named) fail("GPUQ_BACKEND is '{}'; set it to local or slurm, or unset it", *name);
    return named == BackendKind::Slurm;
  }
  // LSF's daemons start an elim with no HOME.
  if (!os::variable("HOME") && !os::variable("GPUQ_HOME"))
    return !os::variable("GPUQ_MACHINE") && has_slurm_configuration();
  const auto instance = Instance::from_environment();
  if (const auto set = read_backend_setting(instance.settings_file)) return set == BackendKind::Slurm;
  return !instance.is_private && !instance.is_shared && !instance.machine && has_slurm_configuration();
}

}  // namespace gpuq
