#include "supervisor/sampler.h"

#include <fmt/format.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <tuple>
#include <utility>

#include "md/followed_file.h"
#include "os/newer_calls.h"
#include "os/socket.h"
#include "supervisor/owner.h"
#include "supervisor/sampling.h"
#include "syntax/terminal.h"

namespace gpuq {
namespace {

// For as long as this, a sampler that is stuck keeps the job's cards from the next job.
constexpr Seconds last_sample_patience{10};

// The pause before a sampler is replaced doubles each time, up to about a quarter of an hour.
constexpr int most_doublings = 10;

bool hangs_up(const os::Fd& channel, Seconds patience) {
  bool has_gone = false;
  os::Poller poller;
  poller.wake_by(os::SteadyClock::now() + patience);
  poller.on_readable(channel.get(), [&] { has_gone = true; });
  poller.wait();
  return has_gone;
}

// Above all, it must not keep the control socket or a lease.
os::Fd keep_only(int channel) {
  constexpr int kept = STDERR_FILENO + 1;
  dup2(channel, kept);
  os::close_from(kept + 1);
  return os::Fd(kept);
}

}  // namespace

Sampler::Sampler(const Orders& orders)
    : orders_(orders),
      job_began_for_files_(md::file_clock()),
      next_start_(job_began_ + least_sample_interval) {}

void Sampler::check(bool job_is_suspended) {
  replace_if_gone();
  const bool changed = suspended_ != job_is_suspended;
  if (next_start_ && (changed || os::SteadyClock::now() >= *next_start_)) start();
  suspended_ = job_is_suspended;
  if (changed) os::send_some(channel_, std::string(1, suspended_ ? job_suspended_news : job_resumed_news));
}

void Sampler::replace_if_gone() {
  if (next_start_ || (channel_ && !hangs_up(channel_, Seconds(0)))) return;
  channel_.close();
  const auto pause = least_sample_interval * (1 << std::min(starts_ - 1, most_doublings));
  next_start_ = os::SteadyClock::now() + pause;
  tell("gpuq", "warning",
       fmt::format("job {} has lost its sampler, and will get another", label_of(orders_.job)));
}

void Sampler::finish(const Outcome& outcome) {
  replace_if_gone();
  // Most jobs that end before their first sample have nothing to tell, and the next should not wait for that.
  if (next_start_ &&
      (starts_ > 0 || outcome.state == JobState::Failed || may_name_md_program(orders_.payload)))
    start();
  if (channel_ && os::send_some(channel_, std::string(1, job_ended_news)))
    hangs_up(channel_, last_sample_patience);
}

void Sampler::start() {
  ++starts_;
  next_start_.reset();
  os::Fd theirs;
  try {
    std::tie(channel_, theirs) = os::socket_pair(SOCK_STREAM | SOCK_NONBLOCK);
  } catch (const Error&) {
    return;  // As if it had died at once.
  }
  const pid_t supervisor = getpid();
  // A sibling, since a child would count as one of the job's processes.
  if (syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0) != 0) return;
  try {
    prctl(PR_SET_NAME, "gpuq-sampler");
    auto news = keep_only(theirs.get());
    become_owners_helper(orders_);
    std::signal(SIGCHLD, SIG_IGN);
    sample_job(orders_, {supervisor, job_began_, job_began_for_files_, suspended_, std::move(news)});
  } catch (const std::exception& error) {
    tell("gpuq", "warning",
         fmt::format("job {}'s sampler has failed: {}", label_of(orders_.job), error.what()));
  }
  _exit(0);
}

}  // namespace gpuq
