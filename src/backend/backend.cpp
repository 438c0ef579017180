#include "backend/backend.h"

#include "backend/choice.h"
#include "backend/cluster.h"
#include "backend/local.h"
#include "backend/slurm/slurm_backend.h"

namespace gpuq {

std::optional<ClusterUse> Backend::cluster() {
  return std::nullopt;
}

void Backend::visit_jobs(const JobQuery& query, const JobVisitor& visit) {
  for (const auto& job : jobs(query)) visit(job);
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
  const auto instance = Instance::from_environment();
  return uses_slurm() ? cluster::slurm_backend(instance) : local_backend(instance);
}

}  // namespace gpuq
