#include "supervisor/limit_watch.h"

#include <algorithm>
#include <utility>

#include "os/account.h"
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
  const os::AsRoot root;  // A process can hide its figures from its own user.
  Bytes used = 0;
  for (const auto& process : processes) used += os::proportional_bytes(process.id.pid);
  return used > limit ? std::optional(used) : std::nullopt;
}

}  // namespace

LimitWatch::LimitWatch(const JobSpec& spec, const MemoryFence* fence) : spec_(spec), fence_(fence) {
  next_memory_check_ += least_memory_interval;
  set_time_limit(spec.time_limit);
}

void LimitWatch::set_time_limit(std::optional<Seconds> limit) {
  if (std::exchange(time_limit_, limit) == limit) return;
  warning_due_.reset();
  if (!limit || !spec_.time_warning) return;
  // At the very start a job has no handler yet, so a lead as long as the limit is cut to half of it.
  warning_due_ = began_ + (spec_.time_warning->lead < *limit ? Milliseconds(*limit - spec_.time_warning->lead)
                                                             : Milliseconds(*limit) / 2);
}

void LimitWatch::discount(os::SteadyClock::duration pause) {
  began_ += pause;
  if (warning_due_) *warning_due_ += pause;
}

std::optional<os::Instant> LimitWatch::next_check() const {
  if (!time_limit_ && !watches_memory()) return std::nullopt;
  constexpr auto never = os::Instant::max();
  return std::min({time_limit_ ? began_ + *time_limit_ : never, warning_due_.value_or(never),
                   watches_memory() ? next_memory_check_ : never});
}

std::optional<JobSignal> LimitWatch::take_warning() {
  if (!warning_due_ || os::SteadyClock::now() < *warning_due_) return std::nullopt;
  warning_due_.reset();
  return spec_.time_warning->signal;
}

std::optional<Outcome> LimitWatch::check(JobProcesses& processes) {
  const auto now = os::SteadyClock::now();
  if (time_limit_ && now - began_ >= *time_limit_) {
    return Outcome{.state = JobState::TimedOut,
                   .cause = fmt::format("it reached its time limit of {}", format_duration(*time_limit_))};
  }
  if (!watches_memory() || now < next_memory_check_) return std::nullopt;
  next_memory_check_ = now + std::clamp((now - began_) / 4, least_memory_interval, most_memory_interval);
  if (auto killed = memory_kill(); killed || !spec_.memory_limit) return killed;
  const auto used = memory_above(*spec_.memory_limit, processes.list());
  if (!used) return std::nullopt;
  return Outcome{.state = JobState::OutOfMemory,
                 .cause = fmt::format("it used {} of memory, over the limit of {} that it asked for",
                                      format_size(*used), format_size(*spec_.memory_limit))};
}

}  // namespace gpuq
