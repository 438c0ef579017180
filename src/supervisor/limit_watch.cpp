#include "supervisor/limit_watch.h"

#include <algorithm>

#include "syntax/amounts.h"

namespace gpuq {
namespace {

// Often at first, when programs allocate; seldom in a long run.
constexpr os::SteadyClock::duration least_memory_interval = Milliseconds(250);
constexpr os::SteadyClock::duration most_memory_interval = Seconds(5);

// Resident sizes count a page that ranks share once for each rank, so they only rule an excess out.
std::optional<Bytes> memory_above(Bytes limit, const std::vector<os::Process>& processes) {
  Bytes resident = 0;
  for (const auto& process : processes) resident += process.resident_bytes;
  if (resident <= limit) return std::nullopt;
  Bytes used = 0;
  for (const auto& process : processes) used += os::proportional_bytes(process.id.pid);
  return used > limit ? std::optional(used) : std::nullopt;
}

}  // namespace

LimitWatch::LimitWatch(const JobSpec& spec) : spec_(spec) {
  next_memory_check_ += least_memory_interval;
}

std::optional<os::Instant> LimitWatch::next_check() const {
  if (!spec_.time_limit && !spec_.memory_limit) return std::nullopt;
  return std::min(spec_.time_limit ? began_ + *spec_.time_limit : os::Instant::max(),
                  spec_.memory_limit ? next_memory_check_ : os::Instant::max());
}

std::optional<Outcome> LimitWatch::check(JobProcesses& processes) {
  const auto now = os::SteadyClock::now();
  if (spec_.time_limit && now - began_ >= *spec_.time_limit) {
    return Outcome{
        .state = JobState::TimedOut,
        .cause = fmt::format("it reached its time limit of {}", format_duration(*spec_.time_limit))};
  }
  if (!spec_.memory_limit || now < next_memory_check_) return std::nullopt;
  next_memory_check_ = now + std::clamp((now - began_) / 4, least_memory_interval, most_memory_interval);
  const auto used = memory_above(*spec_.memory_limit, processes.list());
  if (!used) return std::nullopt;
  return Outcome{.state = JobState::OutOfMemory,
                 .cause = fmt::format("it used {} of memory, over the limit of {} that it asked for",
                                      format_size(*used), format_size(*spec_.memory_limit))};
}

}  // namespace gpuq
