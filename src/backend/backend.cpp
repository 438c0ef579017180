#include "backend/backend.h"

#include "backend/cluster.h"
#include "backend/local.h"
#include "syntax/text.h"

namespace gpuq {

std::optional<ClusterUse> Backend::cluster() {
  return std::nullopt;
}

std::unique_ptr<Backend> open_backend() {
  if (const auto name = os::variable("GPUQ_BACKEND"); name && lower_case(*name) != "local") {
    fail("GPUQ_BACKEND is '{}', but this gpuq has only the 'local' back end; unset it", *name);
  }
  return local_backend(Instance::from_environment());
}

}  // namespace gpuq
