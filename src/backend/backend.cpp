#include "backend/backend.h"

#include "backend/cluster.h"
#include "backend/local.h"
#include "syntax/text.h"

namespace gpuq {

std::optional<ClusterUse> Backend::cluster() {
  return std::nullopt;
}

Shares Backend::shares() {
  fail("the cluster's own scheduler keeps the shares; see `sshare`");
}

void Backend::drain(const DrainOrder& /*order*/) {
  fail("a cluster's nodes are drained and resumed with its own `scontrol update`");
}

void Backend::reload() {
  fail("there is no gpuq daemon on a cluster; each command reads the settings afresh");
}

std::unique_ptr<Backend> open_backend() {
  if (const auto name = os::variable("GPUQ_BACKEND"); name && lower_case(*name) != "local") {
    fail("GPUQ_BACKEND is '{}', but this gpuq has only the 'local' back end; unset it", *name);
  }
  return local_backend(Instance::from_environment());
}

}  // namespace gpuq
