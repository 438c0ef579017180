#include "supervisor/segment.h"

#include <algorithm>

#include "job/pattern.h"
#include "job/segments.h"
#include "stages/script_stages.h"
#include "stages/verdict.h"
#include "supervisor/ending.h"
#include "syntax/amounts.h"

namespace gpuq {
namespace {

constexpr Milliseconds shortest_lead = Seconds(5);
constexpr Milliseconds longest_lead = std::chrono::minutes(10);
constexpr Seconds time_to_requeue{30};
constexpr Seconds time_to_drain{1};
constexpr Milliseconds halt_interval{50};
constexpr os::SteadyClock::duration least_look_interval = Milliseconds(200);
constexpr os::SteadyClock::duration most_look_interval = Seconds(10);

// A full disk, or a book that the job has damaged, must not keep its processes from being ended.
void try_bookkeeping(const JobRecord& job, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    tell_job(job, error.what());
  }
}

// An outcome's cause is part of a sentence.
std::string less_full_stop(std::string text) {
  if (text.ends_with('.')) text.pop_back();
  return text;
}

// As when a script starts mdrun only if there is no log of it yet.
void fail_if_a_run_is_left(const stages::StageBook& book, const JobRecord& job, Outcome& outcome) {
  const auto left = stages::run_left_behind(book, job);
  if (!left) return;
  outcome.state = JobState::Failed;
  outcome.exit_code = 1;
  outcome.cause = fmt::format(
      "its script ended without going back to the unfinished run of {}. Each segment must come to that line",
      *left);
  tell_job(job, outcome.cause);
}

void mark_stages(Payload& payload) {
  if (payload.script.empty()) {
    payload.arguments = stages::with_stages_marked(payload.arguments);
  } else if (stages::is_shell_script(payload.script)) {
    payload.script = stages::with_stages_marked(payload.script);
  }
}

}  // namespace

Milliseconds lead_for(const Continuation& continuation, std::optional<Seconds> time_limit) {
  if (!time_limit) return continuation.lead ? Milliseconds(*continuation.lead) : longest_lead;
  const Milliseconds limit = *time_limit;
  if (continuation.lead && *continuation.lead < limit) return *continuation.lead;
  return std::min(std::clamp(limit / 10, shortest_lead, longest_lead), limit / 2);
}

Segment::Segment(const Orders& orders, stages::ProcessList processes)
    : job_(orders.job),
      kill_wait_(orders.kill_wait),
      under_slurm_(orders.under_slurm),
      book_(orders.stages_folder),
      processes_(std::move(processes)) {}

std::optional<Outcome> Segment::open(Orders& orders) {
  if (!continuation_) return std::nullopt;
  try {
    stages::open_run(book_, job_);
    if (!under_slurm_) watch_ = book_.watch_over(job_.token);
    book_.expire_others(orders.sampling.history_keep);
  } catch (const std::exception& error) {
    Outcome refused{.state = JobState::Failed,
                    .cause = fmt::format("it cannot be continued: {}", less_full_stop(error.what()))};
    tell_job(job_, refused.cause);
    try_bookkeeping(job_, [&] { stages::close_book(book_); });
    return refused;
  }
  auto& payload = orders.payload;
  payload.variables[stages::segment_variable] = std::to_string(times_requeued(job_) + 1);
  if (continuation_->signal == 0) {
    payload.variables[stages::book_variable] = literal_pattern(book_.folder().native());
    mark_stages(payload);
  }
  if (job_.earlier_runs.empty()) return std::nullopt;
  auto& spec = orders.job.spec;
  spec.output.append = true;
  if (spec.errors) spec.errors->append = true;
  if (!continuation_->resume.empty()) {
    payload.script.clear();
    payload.arguments = {"bash", "-c", continuation_->resume};
  }
  return std::nullopt;
}

void Segment::set_time_limit(os::Instant counted_from, std::optional<Seconds> limit) {
  end_ = limit ? std::optional(counted_from + *limit) : std::nullopt;
  time_limit_ = limit;
}

std::optional<os::Instant> Segment::next_check() const {
  if (!continuation_) return std::nullopt;
  return end_ ? std::min<os::Instant>(next_look_, *end_ - lead_for(*continuation_, time_limit_)) : next_look_;
}

std::optional<Outcome> Segment::check() {
  if (!continuation_) return std::nullopt;
  const auto now = os::SteadyClock::now();
  if (end_ && now >= *end_ - lead_for(*continuation_, time_limit_)) {
    return Outcome{
        .state = JobState::TimedOut,
        .cause = fmt::format("it neared its time limit of {}", format_duration(time_limit_.value()))};
  }
  if (now < next_look_) return std::nullopt;
  next_look_ = now + std::clamp((now - began_) / 8, least_look_interval, most_look_interval);
  if (continuation_->signal != 0) return std::nullopt;
  try_bookkeeping(job_, [&] {
    if (const auto stray = stages::look_for_stray(book_, engines_.among(processes_()), false))
      tell_job(job_, "it will not be continued: " + *stray);
  });
  const auto refusal = book_.refusal(job_.token);
  if (!refusal) return std::nullopt;
  return Outcome{.state = JobState::Failed, .cause = "it cannot be continued: " + less_full_stop(*refusal)};
}

bool Segment::saves_at(const Outcome& reason, bool is_cancelled) const {
  return continuation_ && !is_cancelled && reason.state != JobState::OutOfMemory;
}

stages::HaltOrders Segment::halt_orders(const Outcome& reason) const {
  const auto now = os::SteadyClock::now();
  const auto lead = lead_for(*continuation_, time_limit_);
  stages::HaltOrders orders{.own_signal = continuation_->signal,
                            .patience = now + leftover_grace,
                            .deadline = now + lead + kill_wait_};
  if (!end_) return orders;
  // Slurm must have the requeue before it finds the job out of time.
  const auto end = under_slurm_ ? *end_ - std::min<Milliseconds>(lead / 4, time_to_requeue) : *end_;
  if (reason.state == JobState::TimedOut) orders.patience = end;
  orders.deadline = std::min(orders.deadline, under_slurm_ ? end : std::max(end, now) + kill_wait_);
  return orders;
}

void Segment::halt(const Outcome& reason, const stages::HaltOrders& orders, const Wait& wait,
                   const std::function<bool()>& halts_elsewhere) {
  was_halted_ = true;
  try_bookkeeping(job_, [&] {
    book_.mark_stop(job_.token);
    // Otherwise a stage that has gone may have been killed with the job.
    if (reason.state != JobState::Interrupted && !orders.was_signalled) stages::note_stages_left(book_, job_);
  });
  stages::Halt halt(book_, processes_, orders);
  bool is_wanted = true;
  try_bookkeeping(job_, [&] {
    while (is_wanted &&
           (halt.has_more_to_wait_for() || (halts_elsewhere() && os::SteadyClock::now() < orders.deadline)))
      is_wanted = wait(os::SteadyClock::now() + halt_interval);
  });
  halt.finish();
  // An mpirun or a `tee` still has the programs' last words to write.
  const auto drained = os::SteadyClock::now() + time_to_drain;
  while (is_wanted && os::SteadyClock::now() < drained && !processes_().empty())
    is_wanted = wait(os::SteadyClock::now() + halt_interval);
}

void Segment::close(Outcome& outcome, bool is_cancelled) {
  if (!continuation_) return;
  if (was_halted_ && is_cancelled) {
    outcome.state = JobState::Cancelled;
    outcome.cause = "it was cancelled";
  } else if (was_halted_ && outcome.state != JobState::Failed) {
    try {
      stages::judge_run(book_, job_, outcome.state);
      outcome.continues = true;
    } catch (const std::exception& error) {
      outcome.cause += fmt::format(", and is not continued: {}", less_full_stop(error.what()));
      if (outcome.state == JobState::Cancelled) outcome.state = JobState::Failed;
    }
  } else if (outcome.state == JobState::Completed) {
    try_bookkeeping(job_, [&] { fail_if_a_run_is_left(book_, job_, outcome); });
  }
  if (was_halted_) {
    outcome.exit_code = outcome.signal = std::nullopt;  // They tell only of how gpuq ended the script.
    const auto next = fmt::format("; segment {} will go on from here", times_requeued(job_) + 2);
    tell_job(job_, outcome.cause + (outcome.continues ? next : ""));
  }
  if (!outcome.continues) try_bookkeeping(job_, [&] { stages::close_book(book_); });
}

}  // namespace gpuq
