#include "supervisor/job_watch.h"

#include <algorithm>

#include "supervisor/limit_watch.h"
#include "supervisor/sweep.h"

namespace gpuq {
namespace {

std::vector<os::Process> processes_meant(SignalTarget target, const Attempt& attempt,
                                         Descendants& processes) {
  auto all = processes.list();
  if (target == SignalTarget::Shell) {
    std::erase_if(all, [&](const os::Process& process) { return process.id.pid != processes.leader(); });
    return all;
  }

  std::vector<pid_t> launchers;
  for (const auto& step : attempt.steps()) {
    if (!step.record.outcome && os::is_alive(step.launcher)) launchers.push_back(step.launcher.pid);
  }
  if (target == SignalTarget::Steps) all = os::descendants(all, launchers);
  // A step's launcher takes SIGTERM from here for the end of the job, but a job may survive this signal.
  std::erase_if(
      all, [&](const os::Process& process) { return std::ranges::count(launchers, process.id.pid) > 0; });
  return all;
}

void follow_suspension(const Instructions& told, std::optional<os::Instant>& suspended_since,
                       Descendants& processes, LimitWatch& limits) {
  if (told.suspended() && !suspended_since) {
    suspended_since = os::SteadyClock::now();
    suspend(processes);
  } else if (!told.suspended() && suspended_since) {
    resume(processes);
    limits.discount(os::SteadyClock::now() - *std::exchange(suspended_since, {}));
  }
}

std::optional<os::Instant> earlier(std::optional<os::Instant> one, std::optional<os::Instant> other) {
  return one && other ? std::min(one, other) : std::max(one, other);
}

}  // namespace

std::optional<Outcome> watch_job(const Orders& orders, const MemoryFence* fence, Descendants& processes,
                                 Sampler& sampler, Segment& segment, Inbox& inbox) {
  LimitWatch limits(orders.job.spec, fence);
  std::optional<os::Instant> suspended_since;
  while (true) {
    const auto next_check = earlier(limits.next_check(), segment.next_check());
    inbox.wait(earlier(suspended_since ? std::nullopt : next_check, sampler.next_check()), sampler.fd());
    processes.reap();
    // At shutdown the job gets the signal too, and its exit status would not tell that it was cut short.
    if (inbox.told_to_quit()) {
      return Outcome{.state = JobState::Interrupted,
                     .cause = "its supervisor was told to quit, as at a shutdown"};
    }
    if (processes.leader_status()) return limits.memory_kill();

    auto& told = inbox.instructions();
    if (auto cancelled = cancellation(told)) return cancelled;
    if (const auto limit = std::exchange(told.time_limit, {}))
      limits.set_time_limit(*limit > Seconds(0) ? limit : std::nullopt);
    follow_suspension(told, suspended_since, processes, limits);
    sampler.check(told.suspended());
    if (!suspended_since) {
      segment.set_time_limit(limits.began(), limits.time_limit());
      if (auto due = segment.check()) return due;
      if (auto excess = limits.check(processes)) return excess;
      if (const auto warning = limits.take_warning()) told.signals.push_back(*warning);
    }
    pass_on(std::exchange(told.signals, {}), Attempt(orders.attempt_folder), processes);
  }
}

void pass_on(const std::vector<JobSignal>& signals, const Attempt& attempt, Descendants& processes) {
  for (const auto [number, target] : signals) {
    for (const auto& process : processes_meant(target, attempt, processes))
      os::send_signal(process.id, number);
  }
}

std::optional<Outcome> cancellation(const Instructions& told) {
  if (!told.cancel && !told.requeue) return std::nullopt;
  const auto* asked = told.cancel ? "it was cancelled" : "it was requeued";
  return Outcome{.state = JobState::Cancelled,
                 .cause = told.cancel_cause.empty() ? asked : told.cancel_cause};
}

}  // namespace gpuq
