#include "backend/ownership.h"

#include <fmt/core.h>
#include <unistd.h>

#include "backend/backend.h"
#include "os/environment.h"

namespace gpuq {

bool is_own(const JobRecord& job) {
  if (!is_on_cluster(job)) return !job.owner || job.owner->uid == geteuid();
  static const auto user = os::user_name();
  return job.user == user;
}

bool is_on_cluster(const JobRecord& job) {
  return !job.submit_host.empty();
}

const std::string& submit_host_of(const JobRecord& job) {
  return is_on_cluster(job) ? job.submit_host : job.host;
}

std::vector<std::string> hosts_of(const JobRecord& job) {
  if (!job.started) return {};
  return job.hosts.empty() ? std::vector{job.host} : job.hosts;
}

void require_sight_of(const JobRecord& job, std::string_view what) {
  if (job.withheld) {
    throw PermissionError(fmt::format("job {} is {}'s, and only its owner or an administrator can see its {}",
                                      label_of(job), job.user, what));
  }
}

}  // namespace gpuq
