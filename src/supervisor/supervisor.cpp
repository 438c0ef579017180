#include "supervisor/supervisor.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>

#include "job/pattern.h"
#include "os/cgroup.h"
#include "os/heritage.h"
#include "supervisor/believable.h"
#include "supervisor/ending.h"
#include "supervisor/job_mps.h"
#include "supervisor/job_watch.h"
#include "supervisor/lease.h"
#include "supervisor/nursery.h"
#include "supervisor/owner.h"
#include "supervisor/step_folder.h"
#include "supervisor/sweep.h"
#include "syntax/terminal.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

// A sampler that hangs is waited for much longer, so a brief job leaves none that could watch the next.
constexpr Seconds longest_brief_job{1};

// In the words of the job's dialect, which scripts search their output for.
void announce_end(const Orders& orders, const Outcome& outcome, const Instructions& told) {
  const bool requeued = outcome.state == JobState::Cancelled && !told.cancel;
  const auto& farewells = orders.payload.farewells;
  const auto farewell = farewells.find(requeued ? "requeued" : std::string(name_of(outcome.state)));
  // Those words would not tell that nobody asked for it.
  if (farewell == farewells.end() || !told.cancel_cause.empty()) tell_job(orders.job, outcome.cause);
  if (farewell != farewells.end()) add_to_errors(orders.job, expand(farewell->second, orders.job));
}

void add_closing_report(const Orders& orders, const AttemptResult& result, const Instructions& told) {
  if ((told.requeue || result.outcome->continues) && !told.cancel) return;
  auto job = orders.job;
  job.outcome = result.outcome;
  job.summary = result.summary;
  job.suspensions = told.suspensions;
  add_closing_report(orders, job);
}

std::vector<StepRecord> latest_steps(const Attempt& attempt, const Outcome& job_outcome) {
  std::vector<StepRecord> steps;
  for (const auto& mark : attempt.steps()) {
    auto& step = steps.emplace_back(mark.record);
    if (!step.outcome) step.outcome = {.state = JobState::Cancelled, .ended = job_outcome.ended};
  }
  return steps;
}

// The `tee` of `exec > >(tee log)` is still writing when the script ends.
bool leftovers_finish(Descendants& processes, Inbox& inbox) {
  const auto deadline = os::SteadyClock::now() + leftover_grace;
  while (!processes.all_gone()) {
    if (os::SteadyClock::now() >= deadline || inbox.told_to_quit()) return false;
    inbox.wait(deadline);
  }
  return true;
}

void halt_segment(Segment& segment, const Outcome& reason, Inbox& inbox) {
  segment.halt(reason, segment.halt_orders(reason), [&](os::Instant until) {
    inbox.wait(until);
    return !inbox.instructions().cancel;
  });
}

Outcome see_job_through(const Orders& orders, const Confinement& confinement, const StartedJob& started,
                        Descendants& processes, Sampler& sampler, Segment& segment, Inbox& inbox) {
  processes.set_leader(started.leader);
  const auto stopped = watch_job(orders, confinement.memory_fence(), processes, sampler, segment, inbox);
  const auto& told = inbox.instructions();
  if (stopped && segment.saves_at(*stopped, told.cancel)) {
    if (!told.suspensions.empty()) resume(processes);
    halt_segment(segment, *stopped, inbox);
  } else if (stopped) {
    announce_end(orders, *stopped, told);
    const auto signals = orders.payload.stop_signals.find(std::string(name_of(stopped->state)));
    if (signals != orders.payload.stop_signals.end()) ask_to_end(processes, signals->second, inbox);
  }
  const bool left_processes = !stopped && !leftovers_finish(processes, inbox);
  sweep(processes, stopped ? orders.kill_wait : std::min(orders.kill_wait, leftover_grace), inbox,
        confinement.cgroups());
  started.output.restore(orders.job);

  const int status = processes.leader_status().value();
  auto outcome = stopped.value_or(own_outcome(started, status, left_processes));
  if (!stopped && !outcome.cause.empty() && trusted_attempt(orders).has_started())
    tell_job(orders.job, outcome.cause);
  add_status_and_usage(outcome, processes);
  segment.close(outcome, told.cancel);
  return outcome;
}

AttemptResult run_attempt(Orders& orders, Inbox& inbox, Words first_notices) {
  const auto attempt = trusted_attempt(orders);
  AttemptResult result{.notices = std::move(first_notices)};
  std::vector<ScratchFolder> scratch;
  try {
    make_job_side(orders);
    for (const auto& root : orders.scratch_roots)
      scratch.push_back(make_scratch(root, orders.job, result.notices));
    const Confinement confinement(orders, result.notices);
    auto notices = orders.job.notices;
    notices.insert(notices.end(), result.notices.begin(), result.notices.end());
    Descendants processes;
    Segment segment(orders, [&] { return processes.list(); });
    result.outcome = segment.open(orders);
    if (result.outcome) {
      result.kept_scratch = close_scratch(scratch, orders.job);
      return result;
    }
    JobMps mps(orders, confinement);
    std::ranges::copy(mps.warnings(), std::back_inserter(result.notices));
    Sampler sampler(orders);
    result.outcome = see_job_through(
        orders, confinement, start_job(mps.orders(), confinement, scratch, mps.after(notices), mps.refusal()),
        processes, sampler, segment, inbox);
    mps.stop();
    if (const auto& cause = result.outcome->cause; !attempt.has_started())
      throw Error(cause.empty() ? "a job's first process died before it could begin" : cause);
    sampler.finish(*result.outcome);
  } catch (const Error& error) {
    if (attempt.has_started()) throw;  // A successor will clear up.
    result = {.obstacle = error.what()};
    if (owner_may_be_at_fault(orders) && dynamic_cast<const FenceError*>(&error) == nullptr)
      result = {Outcome{.state = JobState::Failed, .cause = error.what()}};
  }
  result.kept_scratch = close_scratch(scratch, orders.job);
  return result;
}

StartMark trusted_start_mark(const Orders& orders) {
  const os::AsRoot root;
  return trusted_attempt(orders).start_mark().value_or(StartMark{});
}

void end_survivors(Survivors& survivors, const StartMark& mark, const Orders& orders, Inbox& inbox) {
  const os::AsRoot root;
  sweep(survivors, orders.kill_wait, inbox, mark.cgroups);
  for (const auto& group : mark.cgroups) os::remove_cgroup(group);
}

AttemptResult inherit_attempt(const Orders& orders, Inbox& inbox) {
  const bool rebooted = orders.job.boot_id != os::boot_id();
  const auto* cause = rebooted ? "the machine restarted while it ran"
                               : "its supervisor was killed, so its processes were ended";
  Outcome outcome{.state = JobState::Interrupted, .cause = cause};
  const auto mark = trusted_start_mark(orders);
  Survivors survivors(orders.job, mark);
  Segment segment(orders, [&] {
    const os::AsRoot root;
    return survivors.list();
  });
  if (segment.saves_at(outcome, orders.job.cancel_requested)) {
    if (!orders.job.suspensions.empty()) resume(survivors);
    halt_segment(segment, outcome, inbox);
  }
  end_survivors(survivors, mark, orders, inbox);
  if (!segment.was_halted()) tell_job(orders.job, cause);
  segment.close(outcome, inbox.instructions().cancel);
  return {.outcome = outcome, .kept_scratch = close_scratch(mark.scratch, orders.job)};
}

// A full disk must not cost a job its true result, so this keeps trying while anyone could want it.
void deliver(const AttemptResult& result, const Attempt& attempt, Inbox& inbox) {
  const os::AsRoot root;
  for (bool warned = false; std::filesystem::exists(attempt.folder()); warned = true) {
    try {
      // A daemon that is there will commit the result sooner than this could sync it.
      attempt.write_result(result, !inbox.daemon_is_listening());
      return;
    } catch (const Error& error) {
      if (!warned) tell("gpuq", "warning", fmt::format("cannot save a job's result yet: {}", error.what()));
      if (!result.outcome) return;
      inbox.wait(os::SteadyClock::now() + Seconds(1));
    }
  }
}

bool is_fit_for_next_job(const Orders& orders, const Inbox& inbox, os::Instant began) {
  return !orders.job.owner && !orders.inherit && !inbox.told_to_quit() &&
         os::SteadyClock::now() - began < longest_brief_job;
}

// Gives the daemon's connection, if this process may stay as a veteran.
os::Fd supervise_one(NewSupervisor self) {
  auto& [orders, listener, leases] = self;
  const auto began = os::SteadyClock::now();
  static const auto heritage_at_first = os::heritage();  // A job may renice its parent, say.
  Inbox inbox(std::move(listener));

  // Root's rights are taken up again only where they are needed, and never to follow a user's path.
  Words notices;
  const os::ActingAs owner(prepare_for_owner(orders, notices));
  auto result = orders.inherit ? inherit_attempt(orders, inbox) : run_attempt(orders, inbox, notices);
  if (result.outcome) {
    result.outcome->ended = current_time();
    result.summary = believable_summary(Attempt(orders.attempt_folder), orders.job);
    result.steps = latest_steps(Attempt(orders.attempt_folder), *result.outcome);
    if (!result.steps.empty()) remove_abandoned_step_folders();
    add_closing_report(orders, result, inbox.instructions());
  }
  for (const auto& lease : leases) end_lease(lease);
  deliver(result, trusted_attempt(orders), inbox);

  auto daemon = inbox.close_all_but_first();
  if (result.outcome && is_fit_for_next_job(orders, inbox, began) && os::heritage() == heritage_at_first)
    return daemon;
  daemon.close();
  sched_yield();  // The daemon may have woken on this CPU, and the next job waits for it.
  remove_job_side(orders);
  return {};
}

}  // namespace

int supervise() {
  for (auto self = raise_supervisors(); self;) {
    const auto daemon = supervise_one(std::move(*self));
    self = daemon ? stay_as_veteran(daemon) : std::nullopt;
  }
  _exit(0);  // Tidying would only fault on pages that the job's fork left read-only.
}

}  // namespace gpuq
