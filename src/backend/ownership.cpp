#include "backend/ownership.h"

#include <fmt/core.h>
#include <unistd.h>

#include "backend/backend.h"

namespace gpuq {

bool is_own(const JobRecord& job) {
  return !job.owner || job.owner->uid == geteuid();
}

void require_sight_of(const JobRecord& job, std::string_view what) {
  if (job.withheld) {
    throw PermissionError(fmt::format("job {} is {}'s, and only its owner or an administrator can see its {}",
                                      label_of(job), job.user, what));
  }
}

}  // namespace gpuq
