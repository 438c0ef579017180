#include "supervisor/sampler.h"

#include <fmt/format.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "md/engine_processes.h"
#include "os/socket.h"
#include "supervisor/sampling.h"
#include "syntax/terminal.h"

namespace gpuq {
namespace {

// For as long as this, a sampler that is stuck keeps the job's cards from the next job.
constexpr Seconds last_sample_patience{10};

std::string script_or_command(const Payload& payload) {
  return payload.script.empty() ? shell_join(payload.arguments) : payload.script;
}

bool names_md_program(const Orders& orders) {
  return !md::invocations_in(script_or_command(orders.payload), orders.job.spec.folder).empty();
}

// Above all, it must not keep the control socket or a lease.
os::Fd keep_only(int channel) {
  constexpr int kept = STDERR_FILENO + 1;
  dup2(channel, kept);
  closefrom(kept + 1);
  return os::Fd(kept);
}

}  // namespace

Sampler::Sampler(const Orders& orders)
    : orders_(orders),
      runs_({.folder = orders.job.spec.folder,
             .output = output_path(orders.job.spec.output, orders.job),
             .errors = output_path(orders.job.spec.errors.value_or(orders.job.spec.output), orders.job),
             .script = script_or_command(orders.payload)}) {}

std::optional<os::Instant> Sampler::next_check() const {
  return started_ ? std::nullopt : std::optional(job_began_ + least_sample_interval);
}

void Sampler::check(bool job_is_suspended) {
  const bool changed = std::exchange(suspended_, job_is_suspended) != job_is_suspended;
  if (!started_ && (changed || os::SteadyClock::now() >= next_check())) start();
  if (changed) os::send_some(channel_, std::string(1, suspended_ ? job_suspended_news : job_resumed_news));
}

void Sampler::finish(const Outcome& outcome) {
  // Most jobs that end before their first sample have nothing to tell, and the next should not wait for that.
  if (!started_ && (outcome.state == JobState::Failed || names_md_program(orders_))) start();
  if (!channel_ || !os::send_some(channel_, std::string(1, job_ended_news))) return;
  os::Poller poller;
  poller.wake_by(os::SteadyClock::now() + last_sample_patience);
  poller.on_readable(channel_.get(), [] {});
  poller.wait();
}

void Sampler::start() {
  started_ = true;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends.data()) != 0) return;
  channel_ = os::Fd(ends[0]);
  const os::Fd theirs(ends[1]);
  const pid_t supervisor = getpid();
  // A sibling, since a child would count as one of the job's processes.
  if (syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0) != 0) return;
  try {
    prctl(PR_SET_NAME, "gpuq-sampler");
    std::signal(SIGCHLD, SIG_IGN);
    sample_job(orders_, {supervisor, job_began_, keep_only(theirs.get())}, runs_);
  } catch (const std::exception& error) {
    tell("gpuq", "warning",
         fmt::format("job {} is no longer sampled: {}", label_of(orders_.job), error.what()));
  }
  _exit(0);
}

}  // namespace gpuq
