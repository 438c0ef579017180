#include "supervisor/memory_fence.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "os/cgroup.h"
#include "os/cgroup_limits.h"
#include "syntax/amounts.h"

namespace gpuq {
namespace {

// With less, the job's first process could be killed before it has marked the job as started, and the queue
// would try it for ever. The supervisor's own looks enforce a smaller limit.
constexpr Bytes least_fenced_memory = 32 * mebibyte;

}  // namespace

Bytes memory_ceiling(Bytes installed) {
  return installed - std::min(installed / 16, 8 * gibibyte);
}

Bytes fenced_memory(const JobRecord& job) {
  if (job.spec.memory_limit) return std::max(*job.spec.memory_limit, least_fenced_memory);
  const Bytes installed = Bytes{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  return std::max(memory_ceiling(installed), job.spec.request.memory.value_or(0));
}

MemoryFence::MemoryFence(Path group, const JobRecord& job)
    : group_(std::move(group)), asked_(job.spec.memory_limit), limit_(fenced_memory(job)) {
  os::limit_cgroup_memory(group_, limit_);
}

void MemoryFence::rank_for_killing() const {
  os::write_cgroup_file("/proc/self/oom_score_adj", asked_ ? "0" : "500");
}

std::optional<Outcome> MemoryFence::breach() const {
  const auto kills = os::cgroup_memory_kills(group_);
  if (kills.count == 0) return std::nullopt;
  std::string shortage = "the machine ran out of memory";
  if (kills.limit_was_reached && asked_) {
    shortage = fmt::format("it reached the memory limit of {} that it asked for", format_size(*asked_));
  } else if (kills.limit_was_reached) {
    shortage = fmt::format("it used {} of memory, the most that one job may have here", format_size(limit_));
  }
  return Outcome{
      .state = JobState::OutOfMemory,
      .cause = fmt::format("{}, and the kernel killed {} of its processes", shortage, kills.count)};
}

}  // namespace gpuq
